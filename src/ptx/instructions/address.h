#pragma once

#include "ptx/instructions/context.h"

namespace margay::ptx {

// The register or variable in `[name+offset]`; nameless in `[offset]`.
Operand base_of(const Context& c, const Operand& address);

// `of_kernel` says that a parameter is the launch's, whichever function reads it.
ir::Address address_in(Context& c, const Operand& operand, Space space, bool of_kernel = false);

}  // namespace margay::ptx
