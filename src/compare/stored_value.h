#pragma once

#include <string>

#include "machine/code.h"

// What kind of number a store holds, which decides whether two results are nearly the same.
namespace margay::compare {

// The type of each element that the instruction stores: a float, or else an unsigned integer.
ir::Type stored_type(machine::Pc pc, u32 bytes);

double to_double(ir::Type type, u64 bits);
std::string to_text(ir::Type type, u64 bits);

// How far apart rounding can take results of this magnitude, after a long computation.
double rounding_allowance(ir::Type type, double magnitude);

// How far apart it can take a small difference between terms of this magnitude.
double cancellation_allowance(ir::Type type, double magnitude);

}  // namespace margay::compare
