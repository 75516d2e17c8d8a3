#pragma once

#include <span>

#include "sass/lowering.h"

// The table of mnemonics, in one part for each file of families/.
namespace margay::sass {

using Forms = std::span<const Form>;

Forms asynchronous_forms();
Forms bit_forms();
Forms comparison_forms();
Forms control_forms();
Forms conversion_forms();
Forms float_forms();
Forms half_forms();
Forms integer_forms();
Forms memory_forms();
Forms move_forms();
Forms packed_integer_forms();
Forms warp_forms();

}  // namespace margay::sass
