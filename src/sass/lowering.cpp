#include "sass/lowering.h"

#include <fmt/core.h>

#include <bit>
#include <cmath>
#include <cstring>

#include "sass/constant_banks.h"

namespace margay::sass {
namespace {

using Kind = Operand::Kind;

u32 general_registers(const Module& module, ir::FunctionId function, bool shared) {
  const Cubin& cubin = module.cubin();
  return shared ? cubin.most_registers() : cubin.placement(function).section->attributes.registers;
}

void require_none_left(const Modifiers& modifiers) {
  if (!modifiers.left().empty()) {
    throw NotModelled{fmt::format("the modifier .{}", modifiers.left().front())};
  }
}

}  // namespace

Lowering::Lowering(const Module& module, ir::FunctionId function, bool shares_registers)
    : module_(module),
      function_(function),
      registers_(*this, module.arch, general_registers(module, function, shares_registers),
                 shares_registers) {}

void Lowering::start(Statement statement, u32 offset) {
  statement_ = std::move(statement);
  next_ = 0;
  offset_ = offset;
  if (const std::optional<Operand>& guard = statement_.guard) {
    if (!guard->is_predicate()) refuse_operand(*guard);
    instruction().guard = {registers_.row(guard->name), guard->inverted};
  }
}

void Lowering::finish() const {
  require_none_left(statement_.modifiers);
  if (operands_left() > 0) refuse_operand(upcoming());
  for (const Operand& operand : statement_.operands) {
    require_none_left(operand.modifiers);
    require_none_left(operand.address.modifiers);
    if (operand.negated || operand.inverted || operand.absolute) refuse_operand(operand);
  }
}

const Patch* Lowering::patch() const {
  const auto found = section().patches.find(offset_);
  return found == section().patches.end() ? nullptr : &found->second;
}

void Lowering::refuse_modifiers() const {
  require_none_left(statement_.modifiers);
  throw NotModelled{"this combination of modifiers"};
}

void Lowering::refuse_operand(const Operand& operand) {
  throw NotModelled{fmt::format("the operand {}", operand.text)};
}

Operand& Lowering::peek() {
  if (operands_left() == 0) throw NotModelled{"a form with so few operands"};
  return statement_.operands[next_];
}

Operand& Lowering::take(Kind kind) {
  Operand& operand = peek();
  if (operand.kind != kind) refuse_operand(operand);
  ++next_;
  return operand;
}

std::vector<Row> Lowering::words(u32 count) {
  const Operand& operand = take(Kind::Register);
  if (operand.is_predicate()) refuse_operand(operand);
  std::vector<Row> rows(count);
  for (u32 i = 0; i < count; ++i) rows[i] = registers_.row(operand.name, i);
  return rows;
}

std::vector<Row> Lowering::results(u32 count) { return words(count); }

Value Lowering::result(Type type) {
  const std::vector<Row> rows = results(rows_of(type));
  return {rows[0], rows.size() > 1 ? rows[1] : kZero};
}

Row Lowering::predicate_result() {
  if (!next_is_predicate()) refuse_operand(peek());
  const RegisterName name = take(Kind::Register).name;
  return name.is_fixed() ? kZero : registers_.row(name);
}

ir::Guard Lowering::condition() {
  if (!next_is_predicate()) refuse_operand(peek());
  Operand& operand = take(Kind::Register);
  return {registers_.row(operand.name), std::exchange(operand.inverted, false)};
}

Row Lowering::predicate() {
  const auto [row, negated] = condition();
  return negated ? inverted(row) : row;
}

Value Lowering::read(Operand& operand, u32 bytes) {
  if (operand.kind == Kind::Integer) return read_immediate(operand, bytes);
  if (operand.kind == Kind::Constant) return read_constant(*this, operand, bytes);
  if (operand.kind != Kind::Register || operand.is_predicate()) refuse_operand(operand);
  const Row low = registers_.row(operand.name);
  return {low, bytes > 4 ? registers_.row(operand.name, 1) : kZero};
}

Value Lowering::read_immediate(const Operand& operand, u32 bytes) {
  const Patch* filled = patch();
  if (!filled) return bytes > 4 ? constant64(operand.integer) : constant(operand.integer);
  const bool high = filled->type == Relocation::kHighWord;
  if (!filled->reference || bytes > 4 || (!high && filled->type != Relocation::kLowWord)) {
    throw NotModelled{fmt::format("relocation {} against {}", filled->type, filled->symbol)};
  }
  const Value address = address_of(*filled->reference);
  return high ? address.high : address.low;
}

Term Lowering::term(Type type) {
  Operand& operand = take(peek().kind);
  return {read(operand, size_of(type)), std::exchange(operand.negated, false),
          std::exchange(operand.inverted, false)};
}

Value Lowering::value_of(const Term& term, Type type) {
  const bool wide = rows_of(type) > 1;
  if (term.inverted) return {inverted(term.value.low), wide ? inverted(term.value.high) : kZero};
  if (!term.negated) return term.value;
  const Value opposite = temporary(type);
  compute({Opcode::Sub, type}, opposite, {kZero, term.value});
  return opposite;
}

// The text loses a NaN's payload, so the bits come from the instruction, which has a double's high
// word alone. A pair of halves is written as two numbers.
Value Lowering::read_number(const Operand& operand, Type type) {
  if (type == Type::F64 && !std::isnan(operand.number)) {
    return constant64(std::bit_cast<u64>(operand.number));
  }
  if (element_of(type) != type) take(Kind::Number);
  u32 bits = 0;
  std::memcpy(&bits, &section().bytes[offset_ + sizeof bits], sizeof bits);
  return type == Type::F64 ? Value(kZero, constant(bits)) : constant(bits);
}

Term Lowering::real_term(Type type) {
  Operand& operand = take(peek().kind);
  if (operand.kind == Kind::Integer) refuse_operand(operand);
  Value value =
      operand.kind == Kind::Number ? read_number(operand, type) : read(operand, size_of(type));
  if (std::exchange(operand.absolute, false)) value = with_sign_changed(Opcode::Abs, type, value);
  return {value, std::exchange(operand.negated, false)};
}

Value Lowering::signed_value(const Term& term, Type type) {
  return term.negated ? with_sign_changed(Opcode::Neg, type, term.value) : term.value;
}

// These change the sign bit alone, except that a double's NaN keeps its sign.
Value Lowering::with_sign_changed(Opcode change, Type type, Value value) {
  const u32 sign = element_of(type) == type ? 0x8000'0000 : 0x8000'8000;
  const bool negates = change == Opcode::Neg;
  if (type == Type::F64) {
    if (value == Value()) return {kZero, constant(negates ? sign : 0)};
    return evaluate64({change, type}, {value});
  }
  if (const std::optional<u32> bits = constant_in(value.low)) {
    return constant(negates ? *bits ^ sign : *bits & ~sign);
  }
  return evaluate({negates ? Opcode::Xor : Opcode::And}, {value, constant(negates ? sign : ~sign)});
}

Value Lowering::address_of(const Reference& reference) {
  const Value start = temporary(Type::U64);
  if (reference.target == ir::Relocation::Target::Function) {
    emit(ir::FunctionAddress{reference.id, start});
  } else if (const std::string* flaw = module_.cubin().flaw_in(reference.id)) {
    throw NotModelled{*flaw};
  } else {
    emit(ir::VariableAddress{reference.id, start});
  }
  if (reference.addend == 0) return start;
  return evaluate64({Opcode::Add, Type::U64}, {start, constant64(reference.addend)});
}

Row Lowering::special(ir::Special which) {
  const Row row = temporary();
  emit(ir::ReadSpecial{which, row});
  return row;
}

void Lowering::select(Type type, Value result, Value a, Value b, Row first) {
  if (const std::optional<u32> known = constant_in(first)) {
    move(type, result, *known != 0 ? a : b);
  } else {
    compute({Opcode::Select, type}, result, {a, b, first});
  }
}

}  // namespace margay::sass
