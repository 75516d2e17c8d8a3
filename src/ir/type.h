#pragma once

#include "support/integers.h"

namespace margay::ir {

// How an operation reads its operands. Rows themselves have no type.
enum class Type : u8 {
  None,
  Pred,
  U8,
  S8,
  U16,
  S16,
  U32,
  S32,
  U64,
  S64,
  U128,
  F16,
  BF16,
  F16x2,
  BF16x2,
  F32,
  F64,
};

constexpr u32 size_of(Type type) {
  using enum Type;
  switch (type) {
    case None: return 0;
    case Pred:
    case U8:
    case S8: return 1;
    case U16:
    case S16:
    case F16:
    case BF16: return 2;
    case U32:
    case S32:
    case F16x2:
    case BF16x2:
    case F32: return 4;
    case U64:
    case S64:
    case F64: return 8;
    case U128: return 16;
  }
  return 0;
}

}  // namespace margay::ir
