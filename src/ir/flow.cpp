#include "ir/flow.h"

namespace margay::ir {
namespace {

template <class... Kinds>
bool ends_in(const Instruction& instruction) {
  return !instruction.ops.empty() && (std::holds_alternative<Kinds>(instruction.ops.back()) || ...);
}

bool leaves(const Instruction& instruction) {
  return ends_in<Jump, JumpTable, Return, Exit, Trap, Unsupported>(instruction);
}

}  // namespace

bool is_control(const Instruction& instruction) {
  if (ends_in<Collective>(instruction)) {
    return std::get<Collective>(instruction.ops.back()).members.has_value();
  }
  return leaves(instruction) || ends_in<Barrier, Yield, Call>(instruction);
}

bool falls_through(const Instruction& instruction) {
  return instruction.guard || !leaves(instruction) ||
         (ends_in<Exit>(instruction) && std::get<Exit>(instruction.ops.back()).condition);
}

std::span<const u32> jump_targets(const Instruction& instruction) {
  if (ends_in<Jump>(instruction)) return {&std::get<Jump>(instruction.ops.back()).target, 1};
  if (ends_in<JumpTable>(instruction)) return std::get<JumpTable>(instruction.ops.back()).targets;
  return {};
}

}  // namespace margay::ir
