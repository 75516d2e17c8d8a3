#pragma once

#include <vector>

#include "ir/builder.h"

namespace margay::ptx {

// Fuses products into the sums that use them, as ptxas does in all but -G builds. PTX allows that
// where neither names a rounding mode (`loose`, by instruction), and it changes results, so to
// match hardware we must choose as ptxas chooses:
//   - A product is fused only if all of its uses, through moves and negations, are loose additions
//     or subtractions with the same .ftz.
//   - They must be in its own basic block, unless a factor is a constant or a kernel's parameter.
//   - Of two products in one sum, one that has no other use wins, and otherwise the first.
//   - An approximate quotient is a product too, and one by a constant is nothing else.
// The multiplication still runs, so a debugger shows its register as written.
void contract(ir::Builder& code, const std::vector<bool>& loose);

}  // namespace margay::ptx
