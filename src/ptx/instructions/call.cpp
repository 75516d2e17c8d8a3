#include "ptx/instructions/call.h"

#include "support/demangle.h"

namespace margay::ptx {
namespace {

using Target = ir::Relocation::Target;

struct Supplied {
  ir::Service::Kind kind;
  std::string_view rows;  // Of each argument.
};

constexpr Names<Supplied> kSupplied{{"vprintf", {ir::Service::Kind::Printf, "22"}},
                                    {"malloc", {ir::Service::Kind::Malloc, "2"}},
                                    {"free", {ir::Service::Kind::Free, "2"}},
                                    {"__assertfail", {ir::Service::Kind::AssertFail, "22122"}}};

std::vector<Row> rows_passed(Context& c, const Operand& operand, const Declaration& formal) {
  if (const ir::Register* found = c.find_register(operand)) return found->rows;
  if (operand.kind == Operand::Kind::Constant) return c.source_rows(operand, formal.type);
  const auto* declared = std::get_if<Declared>(c.find(operand.name));
  if (declared == nullptr) c.fail(operand, "expected a parameter or a register");
  const Place place = c.place_of(operand.name);
  const auto* parameter = std::get_if<InRows>(&place);
  if (parameter == nullptr) throw NotModelled{"passing a variable that is in memory"};
  if (formal.is_variadic()) return {c.routine.spill(declared->declaration, parameter->rows)};
  return parameter->rows;
}

std::vector<Row> rows_passed(Context& c, const Operand& list,
                             const std::vector<Declaration>& formals) {
  const size_t count = list.elements.size();
  const bool none_extra = count + 1 == formals.size() && formals.back().is_variadic();
  if (count != formals.size() && !none_extra) {
    c.fail(list, fmt::format("the function declares {} of these, not {}", formals.size(), count));
  }
  std::vector<Row> all;
  for (size_t i = 0; i < count; ++i) {
    const std::vector<Row> rows = rows_passed(c, list.elements[i], formals[i]);
    if (formals[i].rows() != rows.size()) {
      throw NotModelled{"a parameter whose size differs from its declaration"};
    }
    all.insert(all.end(), rows.begin(), rows.end());
  }
  if (none_extra) all.push_back(kZero);
  return all;
}

// The function of that name, or the first in a list or a table of them.
ir::FunctionId function_named(Context& c, const Operand& operand, bool in_list) {
  const LinkedModule& module = c.routine.module();
  const auto* list = in_list ? std::get_if<Targets>(c.find(operand.name)) : nullptr;
  const Place place = c.place_of(list != nullptr ? list->names[0] : operand.name);
  std::optional<Symbol> symbol;
  if (const auto* named = std::get_if<Symbol>(&place)) symbol = *named;
  if (in_list && symbol && symbol->kind == Target::Variable) {
    const std::vector<ir::Relocation>& table = module.variables[symbol->id].relocations;
    if (!table.empty()) symbol = {table[0].target, table[0].id};
  }
  if (!symbol || symbol->kind != Target::Function || module.functions[symbol->id].is_kernel) {
    c.fail(operand, fmt::format("'{}' is not a device function", operand.name));
  }
  return symbol->id;
}

const Signature& prototype_of(Context& c, const Operand& operand) {
  if (const auto* prototype = std::get_if<Signature>(c.find(operand.name))) return *prototype;
  return c.routine.module().definitions[function_named(c, operand, true)].signature;
}

}  // namespace

ir::Op call_undefined(std::string_view name, std::span<const Row> results,
                      std::span<const Row> arguments) {
  const auto supplied = look_up(kSupplied, name);
  if (!supplied) {
    return ir::Unsupported{
        fmt::format("{} is not defined in the program's device code, and margay does not supply it",
                    demangle(std::string(name)))};
  }
  ir::Service service{supplied->kind, value_of(results)};
  for (const char digit : supplied->rows) {
    const size_t rows = digit - '0';
    if (rows > arguments.size())
      return ir::Unsupported{fmt::format("{} is declared wrongly", name)};
    service.inputs.push_back(value_of(arguments.first(rows)));
    arguments = arguments.subspan(rows);
  }
  return service;
}

// call (results), callee, (arguments), prototype
void call(Context& c) {
  c.allow({".uni"});
  size_t next = 0;
  const auto list = [&]() -> Operand {
    const bool given = next < c.operand_count() && c.operand(next).kind == Operand::Kind::List;
    return given ? c.operand(next++) : Operand{.at = c.operand(0).at};
  };
  const Operand results = list();
  const Operand& callee = c.operand(next++);
  const Operand arguments = list();
  const auto call_of = [&](auto target, const Signature& signature) {
    return ir::Call{target, rows_passed(c, results, signature.results),
                    rows_passed(c, arguments, signature.parameters)};
  };
  if (callee.kind != Operand::Kind::Name) c.fail(callee, "expected a function");
  if (c.find_register(callee) != nullptr) {
    if (c.operand(next).kind != Operand::Kind::Name)
      c.fail(c.operand(next), "expected a prototype");
    c.code.emit(call_of(c.source(callee, Type::U64), prototype_of(c, c.operand(next))));
    return;
  }
  const ir::FunctionId id = function_named(c, callee, false);
  const Definition& definition = c.routine.module().definitions[id];
  const ir::Call op = call_of(id, definition.signature);
  c.code.emit(definition.body ? op : call_undefined(callee.name, op.results, op.arguments));
}

}  // namespace margay::ptx
