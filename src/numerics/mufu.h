#pragma once

// The multi-function unit: SASS's MUFU. These are also PTX's .approx.ftz forms, but for sin and
// cos.

#include "numerics/format.h"

namespace margay::numerics::mufu {

float rcp(float x);
float rsq(float x);
float sqrt(float x);
float ex2(float x);
float lg2(float x);
float sin(float turns);
float cos(float turns);
float tanh(float x);

// From the high word of a double to the high word of a double.
u32 rcp64h(u32 high);
u32 rsq64h(u32 high);

Half ex2(Half x);
Half tanh(Half x);
BFloat16 ex2(BFloat16 x);
BFloat16 tanh(BFloat16 x);

}  // namespace margay::numerics::mufu
