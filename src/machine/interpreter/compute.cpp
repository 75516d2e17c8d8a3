#include "ir/meanings.h"
#include "machine/interpreter/lane_function.h"

namespace margay::machine {
namespace {

const LaneFunctions& lane_functions() {
  // Never destroyed: kernels may still be prepared while the process exits.
  static const LaneFunctions* const kFunctions = [] {
    auto* functions = new LaneFunctions;
    ir::define_meanings(*functions);
    return functions;
  }();
  return *kFunctions;
}

}  // namespace

void LaneFunctions::add(ir::Meaning meaning, const Entry& entry) {
  entries_.emplace(meaning, entry);
}

const LaneFunctions::Entry* LaneFunctions::find(ir::Meaning meaning) const {
  const auto found = entries_.find(meaning);
  return found == entries_.end() ? nullptr : &found->second;
}

void prepare(StepBuilder& step, const ir::Compute& op) {
  const LaneFunctions::Entry* entry = lane_functions().find(op.meaning);
  if (!entry || op.inputs.size() != entry->input_rows.size() ||
      op.results.size() > entry->result_rows.size()) {
    return prepare_refusal(step);
  }
  step.run(entry->handler);
  for (size_t i = 0; i < entry->result_rows.size(); ++i) {
    const ir::Value result = i < op.results.size() ? op.results[i] : ir::Value();
    entry->result_rows[i] == 2 ? step.result(result) : step.result(result.low);
  }
  for (size_t i = 0; i < op.inputs.size(); ++i) {
    entry->input_rows[i] == 2 ? step.input(op.inputs[i]) : step.input(op.inputs[i].low);
  }
}

}  // namespace margay::machine
