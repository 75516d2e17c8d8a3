#pragma once

#include "ir/meanings/approximate.h"
#include "ir/meanings/bits.h"
#include "ir/meanings/compare.h"
#include "ir/meanings/convert.h"
#include "ir/meanings/floating.h"
#include "ir/meanings/integer.h"

// The catalogue of lane functions: the only statement of what the machine computes.
//
// A lane function is a plain, total function of one lane's values; it also runs on the leftovers
// in inactive lanes. Its signature says how its operands are read and written:
//   - bool is a predicate;
//   - any other trivially copyable type of up to 8 bytes is read from a value's low bits, and
//     written zero-extended to whole rows (sign-extended, for a signed integer);
//   - a std::pair or std::tuple of those gives several results.
// Each engine passes its own Table, whose `define<function>(meaning)` makes code of each.
//
// The catalogue is kept small, since each entry is compiled for several instruction sets. Builder
// makes the rarer forms out of these.
namespace margay::ir {

template <class Table>
void define_meanings(Table& table) {
  define_integer(table);
  define_bits(table);
  define_compare(table);
  define_floating(table);
  define_small_floats(table);
  define_approximate(table);
  define_convert(table);
}

}  // namespace margay::ir
