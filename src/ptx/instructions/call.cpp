#include "ptx/instructions/call.h"

#include "support/demangle.h"

namespace margay::ptx {
namespace {

struct Supplied {
  ir::Service::Kind kind;
  std::string_view rows;  // Of each argument.
};

constexpr Names<Supplied> kSupplied{{"vprintf", {ir::Service::Kind::Printf, "22"}},
                                    {"malloc", {ir::Service::Kind::Malloc, "2"}},
                                    {"free", {ir::Service::Kind::Free, "2"}},
                                    {"__assertfail", {ir::Service::Kind::AssertFail, "22122"}}};

// What an indirect call knows of its callee.
constexpr const std::vector<Declaration>* kUnknown = nullptr;

std::vector<Row> rows_passed(Context& c, const Operand& operand, const Declaration* formal) {
  if (const ir::Register* found = c.find_register(operand)) return found->rows;
  if (operand.kind == Operand::Kind::Constant) {
    if (formal == nullptr) throw NotModelled{"a constant argument in an indirect call"};
    return c.source_rows(operand, formal->type);
  }
  if (operand.kind != Operand::Kind::Name) c.fail(operand, "expected a parameter or a register");
  Place place = c.place_of(operand.name);
  auto* parameter = std::get_if<InRows>(&place);
  if (parameter == nullptr) throw NotModelled{"passing a variable that is in memory"};
  return std::move(parameter->rows);
}

std::vector<Row> rows_passed(Context& c, const Operand& list,
                             const std::vector<Declaration>* formals) {
  if (formals != nullptr && formals->size() != list.elements.size()) {
    c.fail(list, fmt::format("the function declares {} of these, not {}", formals->size(),
                             list.elements.size()));
  }
  std::vector<Row> all;
  for (size_t i = 0; i < list.elements.size(); ++i) {
    const Declaration* formal = formals != nullptr ? &(*formals)[i] : nullptr;
    const std::vector<Row> rows = rows_passed(c, list.elements[i], formal);
    if (formal != nullptr && formal->rows() != rows.size()) {
      throw NotModelled{"a parameter whose size differs from its declaration"};
    }
    all.insert(all.end(), rows.begin(), rows.end());
  }
  return all;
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
  if (callee.kind != Operand::Kind::Name) c.fail(callee, "expected a function");
  if (c.find_register(callee) != nullptr) {
    c.operand(next);
    c.code.emit(ir::Call{c.source(callee, Type::U64), rows_passed(c, results, kUnknown),
                         rows_passed(c, arguments, kUnknown)});
    return;
  }
  const Place place = c.place_of(callee.name);
  const auto* symbol = std::get_if<Symbol>(&place);
  const LinkedModule& module = c.routine.module();
  if (symbol == nullptr || symbol->kind != ir::Relocation::Target::Function ||
      module.functions[symbol->id].is_kernel) {
    c.fail(callee, fmt::format("'{}' is not a device function", callee.name));
  }
  const Definition& definition = module.definitions[symbol->id];
  const ir::Call op{symbol->id, rows_passed(c, results, &definition.signature.results),
                    rows_passed(c, arguments, &definition.signature.parameters)};
  c.code.emit(definition.body ? op : call_undefined(callee.name, op.results, op.arguments));
}

}  // namespace margay::ptx
