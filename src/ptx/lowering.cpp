#include "ptx/lowering.h"

#include <algorithm>

#include "ptx/contraction/contraction.h"
#include "ptx/instructions/call.h"
#include "ptx/instructions/table.h"

namespace margay::ptx {
namespace {

void lower_statement(Routine& routine, const Statement& statement) {
  routine.code().begin(statement.text).location = statement.location;
  try {
    Context context(routine, statement);
    if (statement.guard) {
      Operand predicate = *statement.guard;
      const bool negated = std::exchange(predicate.negated, false);
      routine.code().instruction().guard = {context.result(predicate, Type::Pred).low, negated};
    }
    handler_of(statement)(context);
    context.finish();
  } catch (const ir::NotModelled& unknown) {
    routine.code().refuse(fmt::format("{} is not supported", unknown.what));
  }
}

// A function with no body can still be reached through a pointer.
ir::Body lower_undefined(const ir::Function& function, const Signature& signature) {
  ir::Builder code;
  const auto rows = [&](const std::vector<Declaration>& declarations) {
    std::vector<Row> all(rows_of(declarations));
    for (Row& row : all) row = code.new_row();
    return all;
  };
  const std::vector<Row> results = rows(signature.results);
  const std::vector<Row> arguments = rows(signature.parameters);
  code.body().result_rows = results.size();
  code.body().argument_rows = arguments.size();
  code.begin("call " + function.name);
  code.emit(call_undefined(function.name, results, arguments));
  return std::move(code.body());
}

}  // namespace

ir::Body lower_function(const LinkedModule& module, ir::FunctionId id) {
  const Definition& definition = module.definitions[id];
  if (!definition.body) return lower_undefined(module.functions[id], definition.signature);
  Routine routine(module, id);
  routine.code().body().instructions.reserve(routine.block().statements.size() + 1);
  std::vector<bool> loose(routine.instruction_of({0}));
  for (const Statement& statement : routine.block().statements) {
    lower_statement(routine, statement);
    loose.push_back(std::ranges::find(statement.modifiers, ".rn") == statement.modifiers.end());
  }
  if (!routine.unit().debug) contract(routine.code(), loose);
  return std::move(routine).finish();
}

std::map<std::string, u32> labels_of(const LinkedModule& module, ir::FunctionId id) {
  std::map<std::string, u32> labels;
  if (!module.definitions[id].body) return labels;
  const Routine routine(module, id);
  for (const Scope& scope : routine.block().scopes) {
    for (const auto& [name, entity] : scope.names) {
      if (const auto* label = std::get_if<Label>(&entity)) {
        labels.emplace(name, routine.instruction_of(*label));
      }
    }
  }
  return labels;
}

}  // namespace margay::ptx
