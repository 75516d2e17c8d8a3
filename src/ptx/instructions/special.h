#pragma once

#include "ir/builder.h"
#include "ptx/syntax/statement.h"

namespace margay::ptx {

// Reads a special register such as %tid.x. False if the operand is not one.
bool read_special(ir::Builder& code, const Operand& operand, ir::Value result);

}  // namespace margay::ptx
