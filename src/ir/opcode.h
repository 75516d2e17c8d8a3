#pragma once

#include "ir/type.h"

namespace margay::ir {

// What one lane computes. ir/meanings.h says what each is, and for which types.
enum class Opcode : u8 {
  Move,
  Add,
};

// Picks one lane function.
struct Meaning {
  Opcode opcode = Opcode::Move;
  Type type = Type::U32;
  Type from = Type::None;  // A conversion's source.
  bool flushes = false;    // Denormal inputs and results become zero.

  auto operator<=>(const Meaning&) const = default;
};

}  // namespace margay::ir
