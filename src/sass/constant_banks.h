#pragma once

#include <vector>

#include "sass/lowering.h"

namespace margay::sass {

// c[bank][address] as a source operand of up to 8 bytes.
Value read_constant(Lowering& in, const Operand& operand, u32 bytes);

// The same into `results`, which has a row for each word.
void load_constant(Lowering& in, const Operand& operand, u32 bytes, bool sign_extends,
                   std::vector<Row> results);

}  // namespace margay::sass
