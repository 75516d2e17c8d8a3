#pragma once

#include "support/integers.h"

namespace margay::ir {

// How an operation reads its operands. Rows themselves have no type, and what a row holds above a
// narrow value means nothing.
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
  U16x2,
  S16x2,
  E4M3,
  E5M2,
  F16,
  BF16,
  F16x2,
  BF16x2,
  TF32,
  F32,
  F64,
};

constexpr u32 size_of(Type type) {
  using enum Type;
  switch (type) {
    case None: return 0;
    case Pred:
    case U8:
    case S8:
    case E4M3:
    case E5M2: return 1;
    case U16:
    case S16:
    case F16:
    case BF16: return 2;
    case U32:
    case S32:
    case U16x2:
    case S16x2:
    case F16x2:
    case BF16x2:
    case TF32:
    case F32: return 4;
    case U64:
    case S64:
    case F64: return 8;
    case U128: return 16;
  }
  return 0;
}

constexpr u32 rows_of(Type type) { return (size_of(type) + 3) / 4; }

constexpr bool is_integer(Type type) { return type >= Type::U8 && type <= Type::S16x2; }
constexpr bool is_float(Type type) { return type >= Type::E4M3; }

// The unsigned integer of the same size; any other type as it is.
constexpr Type unsigned_of(Type type) {
  using enum Type;
  switch (type) {
    case S8: return U8;
    case S16: return U16;
    case S32: return U32;
    case S64: return U64;
    case S16x2: return U16x2;
    default: return type;
  }
}

constexpr bool is_signed(Type type) { return unsigned_of(type) != type; }

constexpr Type integer_type(u32 bytes, bool is_signed) {
  using enum Type;
  if (bytes == 1) return is_signed ? S8 : U8;
  if (bytes == 2) return is_signed ? S16 : U16;
  if (bytes == 4) return is_signed ? S32 : U32;
  return is_signed ? S64 : U64;
}

// The type of each half of a packed type; any other type as it is.
constexpr Type element_of(Type type) {
  using enum Type;
  switch (type) {
    case U16x2: return U16;
    case S16x2: return S16;
    case F16x2: return F16;
    case BF16x2: return BF16;
    default: return type;
  }
}

}  // namespace margay::ir
