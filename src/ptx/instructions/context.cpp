#include "ptx/instructions/context.h"

#include <algorithm>

#include "ptx/instructions/special.h"

namespace margay::ptx {

using Kind = Operand::Kind;

Value value_of(std::span<const Row> rows) {
  return {rows.empty() ? kZero : rows[0], rows.size() > 1 ? rows[1] : kZero};
}

Context::Context(Routine& routine, const Statement& statement)
    : routine(routine),
      code(routine.code()),
      statement_(statement),
      modifiers_(statement.modifiers) {}

bool Context::take(std::string_view modifier) {
  const auto found = std::ranges::find(modifiers_, modifier);
  if (found == modifiers_.end()) return false;
  modifiers_.erase(found);
  return true;
}

void Context::require(std::string_view modifier) {
  if (!take(modifier)) refuse_form();
}

Type Context::type_among(std::initializer_list<Type> allowed) {
  const Type found = type();
  if (std::ranges::find(allowed, found) == allowed.end()) refuse_form();
  return found;
}

void Context::allow(std::initializer_list<std::string_view> modifiers) {
  for (const std::string_view modifier : modifiers) take(modifier);
}

void Context::refuse_form() const {
  std::string form(statement_.mnemonic);
  for (const std::string_view modifier : statement_.modifiers) form += modifier;
  throw NotModelled{fmt::format("the form {}", form)};
}

void Context::check_modifiers() const {
  if (modifiers_.empty()) return;
  throw NotModelled{fmt::format("the modifier {} of {}", modifiers_[0], statement_.mnemonic)};
}

void Context::finish() {
  check_modifiers();
  if (operands_read_ < operand_count()) {
    throw NotModelled{fmt::format("{} with {} operands", statement_.mnemonic, operand_count())};
  }
}

void Context::fail(const Operand& operand, std::string_view message) const {
  routine.unit().source.fail(operand.at, "{}", message);
}

const Operand& Context::operand(size_t index) {
  check_modifiers();
  if (index >= operand_count()) {
    routine.unit().source.fail(statement_.mnemonic, "{} needs more operands", statement_.mnemonic);
  }
  operands_read_ = std::max(operands_read_, index + 1);
  return statement_.operands[index];
}

const Entity* Context::find(std::string_view name) const {
  return routine.block().find(statement_.scope, name).entity;
}

const ir::Register* Context::find_register(const Operand& operand) {
  return operand.kind == Kind::Name ? routine.find_register(statement_.scope, operand) : nullptr;
}

// The register, if the operand is one, once it is known to hold the type.
const ir::Register* Context::plain_register(const Operand& operand, Type type) {
  const ir::Register* found = find_register(operand);
  if (found == nullptr) return nullptr;
  if ((found->type == Type::Pred) != (type == Type::Pred) || found->rows.size() < rows_of(type)) {
    fail(operand, fmt::format("'{}' has the wrong type for this instruction", operand.name));
  }
  if (!operand.selector.empty() && found->name == operand.name)
    throw NotModelled{"a selector on this operand"};
  if (operand.negated && type != Type::Pred) throw NotModelled{"a negated operand"};
  return found;
}

Value Context::source(const Operand& operand, Type type) {
  if (rows_of(type) > 2) refuse_form();
  if (operand.kind == Kind::Constant) {
    const u64 bits = operand.constant.bits_as(type);
    return code.constant64(rows_of(type) == 2 ? bits : static_cast<u32>(bits));
  }
  const ir::Register* found = plain_register(operand, type);
  if (found != nullptr && operand.negated) return code.inverted(found->rows[0]);
  if (found != nullptr && operand.offset == 0) return value_of({found->rows.data(), rows_of(type)});
  const Value value = code.temporary(type);
  read_into(value, operand, type);
  return value;
}

std::vector<Value> Context::sources(size_t count, Type type) {
  std::vector<Value> values;
  for (size_t i = 1; i <= count; ++i) values.push_back(source(i, type));
  return values;
}

void Context::read_into(Value result, const Operand& operand, Type type) {
  if (operand.kind == Kind::Element) throw NotModelled{"an array element as an operand"};
  if (operand.kind != Kind::Name && operand.kind != Kind::Constant) {
    fail(operand, "expected a register or a constant");
  }
  if (operand.offset != 0) {
    if (!is_integer(type)) fail(operand, "only an address takes an offset");
    Operand base = operand;
    base.offset = 0;
    code.compute({Opcode::Add, type}, result,
                 {source(base, type), code.constant64(operand.offset)});
  } else if (operand.kind == Kind::Constant || find_register(operand) != nullptr) {
    code.move(type, result, source(operand, type));
  } else if (operand.negated) {
    fail(operand, fmt::format("'{}' is not a register", operand.name));
  } else if (find(operand.name) != nullptr || !read_special(code, operand, result)) {
    const Space space = take_address(result, place_of(operand.name));
    if (size_of(type) < (window_of(space) != 0 ? 4 : 8)) throw NotModelled{"so short an address"};
  }
}

Space Context::take_address(Value result, const Place& place) {
  if (const auto* local = std::get_if<InFrame>(&place)) {
    code.emit(ir::FrameAddress{local->offset, result.low});
    if (result.high != kZero) code.move(Type::U32, result.high, kZero);
    return Space::Local;
  }
  if (const auto* parameter = std::get_if<InLaunch>(&place)) {
    code.move(Type::U64, result, code.constant(parameter->offset));
    return Space::Parameter;
  }
  if (const auto* variadic = std::get_if<InCaller>(&place)) {
    code.move(Type::U64, result, variadic->address);
    return Space::Local;
  }
  const auto* symbol = std::get_if<Symbol>(&place);
  if (symbol == nullptr) throw NotModelled{"the address of a result or of a call's argument"};
  if (symbol->kind == ir::Relocation::Target::Function) {
    code.emit(ir::FunctionAddress{symbol->id, result});
    return Space::Generic;
  }
  const ir::Variable& variable = routine.module().variables[symbol->id];
  if (routine.module().variable_strengths[symbol->id] == Strength::Declared && !variable.dynamic) {
    throw NotModelled{fmt::format("the undefined variable {}", variable.name)};
  }
  code.emit(ir::VariableAddress{symbol->id, result});
  return variable.space;
}

std::vector<Row> Context::source_rows(const Operand& operand, Type type) {
  if (type == Type::U128) return result_rows(operand, type);
  const Value value = source(operand, type);
  return rows_of(type) == 2 ? std::vector{value.low, value.high} : std::vector{value.low};
}

std::vector<Row> Context::result_rows(const Operand& operand, Type type) {
  if (operand.is_sink()) return std::vector<Row>(rows_of(type));
  const ir::Register* found = plain_register(operand, type);
  if (found == nullptr || operand.negated || operand.offset != 0) {
    fail(operand, operand.kind == Kind::Name ? fmt::format("'{}' is not a register", operand.name)
                                             : "expected a register");
  }
  return {found->rows.begin(), found->rows.begin() + rows_of(type)};
}

Value Context::result(const Operand& operand, Type type) {
  if (rows_of(type) > 2) refuse_form();
  const std::vector<Row> rows = result_rows(operand, type);
  if (!operand.is_sink() && find_register(operand)->rows.size() > rows.size()) {
    fail(operand, fmt::format("'{}' is too wide for this instruction", operand.name));
  }
  return value_of(rows);
}

std::pair<Row, Row> Context::result_pair(Type first) {
  const Operand& pair = operand(0);
  if (pair.kind != Kind::Pair) return {result(pair, first).low, kZero};
  return {result(pair.elements[0], first).low, result(pair.elements[1], Type::Pred).low};
}

void Context::extend(const Operand& result, Type type) {
  if (result.is_sink()) return;
  const std::vector<Row>& rows = find_register(result)->rows;
  for (size_t i = rows_of(type); i < rows.size(); ++i) {
    if (is_signed(type)) {
      code.compute({Opcode::ShiftRight, Type::S32}, rows[i], {rows[i - 1], code.constant(31)});
    } else {
      code.move(Type::U32, rows[i], kZero);
    }
  }
}

std::vector<Operand> Context::elements(const Operand& operand, u32 length) const {
  if (operand.kind == Kind::Vector && operand.elements.size() == length) return operand.elements;
  std::vector<Operand> components(length, operand);
  if (length == 1) return components;
  const auto* declared = std::get_if<Declared>(find(operand.name));
  if (declared == nullptr || declared->declaration.vector != length || length > 4) {
    fail(operand, fmt::format("expected a vector of {} elements", length));
  }
  for (u32 i = 0; i < length; ++i) components[i].selector = kComponents.begin()[i].name;
  return components;
}

}  // namespace margay::ptx
