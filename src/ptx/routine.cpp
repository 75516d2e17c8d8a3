#include "ptx/routine.h"

#include <algorithm>
#include <unordered_set>

namespace margay::ptx {
namespace {

using ir::Space;

bool takes_address(const Statement& statement) {
  return (statement.mnemonic == "mov" || statement.mnemonic == "cvta") &&
         statement.operands.size() == 2;
}

bool uses_stack(const Statement& statement) {
  return statement.mnemonic == "alloca" || statement.mnemonic == "stacksave" ||
         statement.mnemonic == "stackrestore";
}

std::vector<const Declaration*> local_variables_of(const Block& block) {
  std::vector<const Declaration*> locals;
  for (const Scope& scope : block.scopes) {
    for (const auto& [name, entity] : scope.names) {
      const auto* declared = std::get_if<Declared>(&entity);
      if (declared != nullptr && declared->declaration.space == Space::Local) {
        locals.push_back(&declared->declaration);
      }
    }
  }
  std::ranges::sort(locals, {}, [](const Declaration* local) { return local->name.data(); });
  return locals;
}

}  // namespace

Routine::Routine(const LinkedModule& module, ir::FunctionId id)
    : module_(module),
      function_(module.functions[id]),
      definition_(module.definitions[id]),
      block_(read_block(definition_.body.value(), definition_.signature)) {
  lay_out_signature();
  for (const Declaration* local : local_variables_of(block_)) {
    places_[local->name.data()] = InFrame{allocate(*local)};
  }
  write_prologue();
}

std::vector<ir::Row> Routine::new_rows(u32 count) {
  std::vector<ir::Row> rows(count);
  for (ir::Row& row : rows) row = code_.new_row();
  return rows;
}

void Routine::lay_out_signature() {
  const auto& [results, parameters] = definition_.signature;
  if (is_kernel()) {
    for (size_t i = 0; i < parameters.size(); ++i) {
      places_[parameters[i].name.data()] = InLaunch{function_.parameters[i].offset};
    }
    return;
  }
  for (const auto* list : {&results, &parameters}) {
    for (const Declaration& each : *list) {
      const std::vector<ir::Row> rows = new_rows(each.rows());
      places_[each.name.data()] = each.is_variadic() ? Place{InCaller{rows[0]}} : InRows{rows};
    }
  }
  code_.body().result_rows = rows_of(results);
  code_.body().argument_rows = rows_of(parameters);
}

u32 Routine::allocate(const Declaration& declaration) {
  ir::Body& body = code_.body();
  const bool is_parameter = declaration.space == Space::Parameter;  // Copied in whole words.
  const u32 alignment = std::max(declaration.alignment, is_parameter ? 4U : 1U);
  const auto offset = static_cast<u32>(align_up(body.local_bytes, alignment));
  const auto size =
      static_cast<u32>(is_parameter ? 4 * u64{declaration.rows()} : declaration.size());
  if (offset + size > kMaxLocalBytes) {
    unit().source.fail(declaration.name, "local variables take more than {} bytes", kMaxLocalBytes);
  }
  body.local_bytes = offset + size;
  body.local_alignment = std::max(body.local_alignment, declaration.alignment);
  body.local_variables.push_back({std::string(declaration.name), offset, size});
  return offset;
}

ir::Row Routine::spill(const Declaration& declaration, const std::vector<ir::Row>& rows) {
  const ir::Row address = code_.temporary();
  code_.emit(ir::FrameAddress{allocate(declaration), address});
  for (size_t i = 0; i < rows.size(); ++i) {
    code_.emit(ir::Store{{Space::Local, address, static_cast<s64>(4 * i)}, 4, {rows[i]}});
  }
  return address;
}

void Routine::write_prologue() {
  const auto begin = [&] {
    if (!std::exchange(has_prologue_, true)) code_.begin("(set up the frame)");
  };
  std::unordered_set<std::string_view> addressed;
  for (const Statement& statement : block_.statements) {
    if (takes_address(statement)) addressed.insert(statement.operands[1].name);
  }
  for (const Declaration& parameter : definition_.signature.parameters) {
    Place& place = places_[parameter.name.data()];
    const auto* given = std::get_if<InRows>(&place);
    if (given == nullptr || !parameter.space || !addressed.contains(parameter.name)) continue;
    begin();
    spill(parameter, given->rows);
    place = InFrame{code_.body().local_variables.back().offset};
  }
  if (std::ranges::any_of(block_.statements, uses_stack)) {
    begin();
    stack_pointer_ = code_.new_row();
  }
}

const ir::Register* Routine::find_register(u32 scope, const Operand& operand) {
  const auto [entity, number] = block_.find(scope, operand.name);
  const auto* declared = std::get_if<Declared>(entity);
  if (declared == nullptr || declared->declaration.space) return nullptr;
  const Declaration& declaration = declared->declaration;
  const bool is_vector = declaration.vector > 1;
  const u32 component = is_vector ? look_up(kComponents, operand.selector).value_or(~0U) : 0;
  if (component >= declaration.vector) throw ir::NotModelled{"this use of a vector register"};

  const std::tuple key{declaration.name.data(), number, component};
  if (const auto known = registers_.find(key); known != registers_.end()) return &known->second;

  const auto formal = places_.find(declaration.name.data());
  const InRows* given = formal != places_.end() ? std::get_if<InRows>(&formal->second) : nullptr;
  if (formal != places_.end() && (given == nullptr || is_vector)) {
    throw ir::NotModelled{"this kind of .reg parameter"};
  }
  return &(
      registers_[key] = {fmt::format("{}{}", operand.name, is_vector ? operand.selector : ""),
                         declaration.type,
                         given != nullptr ? given->rows : new_rows(rows_of(declaration.type))});
}

Place Routine::place_of(u32 scope, std::string_view name) {
  if (const Entity* entity = block_.find(scope, name).entity) {
    const auto* declared = std::get_if<Declared>(entity);
    if (declared == nullptr) throw ir::NotModelled{"the address of a label"};
    return place_of(*declared, name);
  }
  const auto symbol = unit().symbols.find(name);
  if (symbol != unit().symbols.end()) return symbol->second;
  unit().source.fail(name, "'{}' is not declared", name);
}

Place Routine::place_of(const Declared& declared, std::string_view use) {
  const Declaration& declaration = declared.declaration;
  if (const auto place = places_.find(declaration.name.data()); place != places_.end()) {
    return place->second;
  }
  if (declaration.space == Space::Parameter) {
    while (slots_.size() < declared.first_slot + declaration.rows())
      slots_.push_back(code_.new_row());
    const auto first = slots_.begin() + declared.first_slot;
    return InRows{{first, first + declaration.rows()}};
  }
  const auto variable = unit().variables.find(declaration.name.data());
  if (variable == unit().variables.end()) unit().source.fail(use, "'{}' has no address", use);
  return Symbol{ir::Relocation::Target::Variable, variable->second};
}

ir::Row Routine::carry() {
  if (!carry_) carry_ = code_.new_row();
  return *carry_;
}

ir::Body Routine::finish() && {
  ir::Body& body = code_.body();
  if (stack_pointer_ != ir::kZero) {  // Only now is the size of the frame known.
    body.instructions[0].ops.emplace_back(ir::FrameAddress{body.local_bytes, stack_pointer_});
  }
  for (auto& [key, named] : registers_) body.registers.push_back(std::move(named));
  for (const Location& location : block_.locations) {
    const auto file = unit().files.find(location.file);
    body.locations.push_back(
        {file != unit().files.end() ? file->second : "", location.line, location.column,
         location.inlined_at
             ? unit().debug_string(location.function_label, location.function_offset)
             : "",
         location.inlined_at});
  }
  return std::move(body);
}

}  // namespace margay::ptx
