#pragma once

#include <span>

#include "ir/body.h"

namespace margay::ir {

// Whether the instruction ends in one of op.h's control operations.
bool is_control(const Instruction& instruction);

// Whether some lane may go on to the next instruction.
bool falls_through(const Instruction& instruction);

std::span<const u32> jump_targets(const Instruction& instruction);

}  // namespace margay::ir
