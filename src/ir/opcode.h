#pragma once

#include <compare>

#include "ir/type.h"

namespace margay::ir {

// What one lane computes. ir/meanings/ says what each is, and for which types.
enum class Opcode : u8 {
  Move,
  Select,  // predicate ? a : b, given as a, b, predicate.

  // Integers and floats. Floats round to nearest.
  Add,
  Sub,
  Mul,
  MulAdd,  // Fused, for floats.
  Div,
  Abs,
  Min,
  Max,

  // Integers.
  Rem,
  MulHigh,
  MulWide,     // The type is that of the factors.
  MulAddWide,  // Likewise; the addend is wide.
  AddCarry,    // sum, carry = a, b, carry. Carries are predicates.
  Add3,
  Add3Carry,  // sum, carries at least 1, carries 2 = a, b, c, carry, carry.
  AddSaturated,
  SubSaturated,
  AbsDifference,
  Dot2,  // a, b, addend. `type` is that of a's elements and `from` that of b's.
  Dot4,

  // Bits. On predicates too, as U32.
  And,
  Or,
  Xor,
  Logic3,     // a, b, c, truth table.
  ShiftLeft,  // Distances are 32 bits wide, and clamp.
  ShiftRight,
  FunnelLeft,  // low, high, distance.
  FunnelRight,
  PopCount,
  LeadingZeros,
  FindHighest,
  FindNth,  // bits, base, offset.
  Reverse,
  ExtractField,  // a, position, length.
  InsertField,   // field, into, position, length.
  FieldMask,     // position, length.
  Extend,        // a, length.
  Permute,       // a, b, selectors.
  Pack,          // low half, high half.

  // Comparisons; see Builder::compare.
  Equal,
  NotEqual,
  Less,
  LessEqual,
  NotLess,
  NotLessEqual,
  LessOrGreater,
  NotLessOrGreater,
  Ordered,
  Unordered,
  InClass,  // a, a set of FloatClass.

  // Floats.
  Sqrt,
  Neg,
  MinNan,
  MaxNan,
  XorSign,   // chosen, a, b.
  CopySign,  // magnitude, sign.
  Saturate,
  Relu,
  Flush,
  RoundEven,
  Truncate,
  Floor,
  Ceiling,

  // Floats, with a Rounding as the last operand.
  AddRounded,
  SubRounded,
  MulRounded,
  MulAddRounded,
  DivRounded,
  SqrtRounded,

  // Approximations. The flushing forms are the bare multi-function unit.
  RcpApprox,
  RsqrtApprox,
  SqrtApprox,
  Exp2,
  Log2,
  Sin,
  Cos,
  SinOfTurns,
  CosOfTurns,
  Tanh,
  DivisionNeedsCare,
  DivApprox,
  DivFull,
  DivApproxFactors,  // The two numbers whose product is that quotient.
  DivFullFactors,

  // Conversions; see Builder::convert.
  Convert,         // To a float, rounds to nearest; to an integer, truncates.
  ConvertRounded,  // a, Rounding.
  ConvertFinite,   // Likewise, and never to infinity.
};

enum FloatClass : u8 { kIsZero = 1, kIsSubnormal = 2, kIsNormal = 4, kIsInfinite = 8, kIsNan = 16 };

// Picks one lane function.
struct Meaning {
  Opcode opcode = Opcode::Move;
  Type type = Type::U32;
  Type from = Type::None;  // A conversion's source.
  bool flushes = false;    // Denormal inputs and results become zero.

  auto operator<=>(const Meaning&) const = default;
};

// Whether the catalogue has this lane function.
bool is_defined(Meaning meaning);

}  // namespace margay::ir
