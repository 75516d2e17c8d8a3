#pragma once

#include "ir/opcode.h"

// The catalogue of lane functions: the only statement of what the machine computes.
//
// A lane function is a plain, total function of one lane's values; it also runs on the leftovers
// in inactive lanes. Its signature says how its operands are read and written:
//   - bool is a predicate;
//   - any other trivially copyable type of up to 8 bytes is read from a value's low bits, and
//     written zero-extended to whole rows (sign-extended, for a signed integer);
//   - a std::pair or std::tuple of those gives several results.
// Each engine passes its own Table, whose `define<function>(meaning)` makes code of each.
namespace margay::ir {

inline u32 move(u32 a) { return a; }
inline u32 add(u32 a, u32 b) { return a + b; }

template <class Table>
void define_meanings(Table& table) {
  table.template define<move>({Opcode::Move, Type::U32});
  table.template define<add>({Opcode::Add, Type::U32});
}

}  // namespace margay::ir
