#pragma once

#include <algorithm>
#include <limits>
#include <tuple>
#include <type_traits>
#include <utility>

#include "ir/meanings/lane.h"

namespace margay::ir {
namespace lane::integer {

template <class T>
using Unsigned = std::make_unsigned_t<T>;

template <class T>
using Double =
    std::conditional_t<std::is_signed_v<T>, std::conditional_t<sizeof(T) == 4, s64, s128>,
                       std::conditional_t<sizeof(T) == 4, u64, u128>>;

template <class T>
T move(T a) {
  return a;
}

inline u32 select(u32 a, u32 b, bool first) { return first ? a : b; }

inline Wide select_wide(Wide a, Wide b, bool first) {
  return {select(a.low, b.low, first), select(a.high, b.high, first)};
}

template <class T>
T add(T a, T b) {
  return a + b;
}

inline Wide add_wide(Wide a, Wide b) {
  const u32 low = a.low + b.low;
  return {low, a.high + b.high + (low < a.low ? 1 : 0)};
}

inline u32 sub(u32 a, u32 b) { return a - b; }

inline Wide sub_wide(Wide a, Wide b) {
  return {a.low - b.low, a.high - b.high - (a.low < b.low ? 1 : 0)};
}

template <class T>
std::pair<T, bool> add_carry(T a, T b, bool carry) {
  const T sum = a + b + (carry ? 1 : 0);
  return {sum, carry ? sum <= a : sum < a};
}

inline u32 add3(u32 a, u32 b, u32 c) { return a + b + c; }

inline std::tuple<u32, bool, bool> add3_carry(u32 a, u32 b, u32 c, bool one, bool another) {
  const auto [partial, first] = add_carry(a, b, one);
  const auto [sum, second] = add_carry(partial, c, another);
  return {sum, first || second, first && second};
}

inline s32 saturate(s64 x) {
  return static_cast<s32>(
      std::clamp<s64>(x, std::numeric_limits<s32>::min(), std::numeric_limits<s32>::max()));
}

inline s32 add_saturated(s32 a, s32 b) { return saturate(s64{a} + b); }
inline s32 sub_saturated(s32 a, s32 b) { return saturate(s64{a} - b); }

template <class T>
T mul(T a, T b) {
  return a * b;
}

template <class T>
T mul_add(T a, T b, T c) {
  return a * b + c;
}

template <class T>
T mul_high(T a, T b) {
  return static_cast<T>(Double<T>{a} * b >> kBits<T>);
}

template <class T>
u64 mul_wide(T a, T b) {
  return Double<T>{a} * b;
}

template <class T>
u64 mul_add_wide(T a, T b, u64 c) {
  return mul_wide(a, b) + c;
}

template <class T>
Unsigned<T> abs_difference(T a, T b) {
  return static_cast<Unsigned<T>>(std::max(a, b)) - static_cast<Unsigned<T>>(std::min(a, b));
}

template <class T>
Unsigned<T> abs(T a) {
  return abs_difference<T>(a, 0);
}

// For a divisor other than zero. Doubles divide 32-bit numbers exactly enough, and in vectors.
template <class T>
Unsigned<T> quotient(T a, T b) {
  const bool negates = std::is_signed_v<T> && b == static_cast<T>(-1);  // It may overflow.
  const T divisor = b == 0 || negates ? 1 : b;
  const auto whole = static_cast<Unsigned<T>>(
      sizeof(T) == 4 ? static_cast<T>(static_cast<double>(a) / static_cast<double>(divisor))
                     : a / divisor);
  return negates ? 0 - whole : whole;
}

// PTX leaves division by zero to the machine, which answers with all ones.
template <class T>
Unsigned<T> div(T a, T b) {
  return b == 0 ? ~Unsigned<T>{0} : quotient(a, b);
}

template <class T>
Unsigned<T> rem(T a, T b) {
  return b == 0 ? ~Unsigned<T>{0} : a - quotient(a, b) * b;
}

template <class T>
T min(T a, T b) {
  return std::min(a, b);
}

template <class T>
T max(T a, T b) {
  return std::max(a, b);
}

// The elements of a, each times the next byte of b.
template <class A, class B>
u32 dot(u32 a, u32 b, u32 sum) {
  for (u32 i = 0; i < 4 / sizeof(A); ++i) {
    sum += static_cast<A>(a >> (kBits<A> * i)) * static_cast<B>(b >> (8 * i));
  }
  return sum;
}

template <class T, class Table>
void define_for(Table& table) {
  using enum Opcode;
  define<mul_high<T>>(table, MulHigh, kType<T>);
  define<div<T>>(table, Div, kType<T>);
  define<rem<T>>(table, Rem, kType<T>);
  define<min<T>>(table, Min, kType<T>);
  define<max<T>>(table, Max, kType<T>);
  define<abs_difference<T>>(table, AbsDifference, kType<T>);
  if constexpr (std::is_signed_v<T>) {
    define<abs<T>>(table, Abs, kType<T>);
  } else {
    define<mul<T>>(table, Mul, kType<T>);
    define<mul_add<T>>(table, MulAdd, kType<T>);
    define<add_carry<T>>(table, AddCarry, kType<T>);
  }
  if constexpr (sizeof(T) == 4) {
    define<mul_wide<T>>(table, MulWide, kType<T>);
    define<mul_add_wide<T>>(table, MulAddWide, kType<T>);
  }
}

template <class A, class Table>
void define_dot(Table& table, Opcode opcode) {
  define<dot<A, u8>>(table, opcode, kType<A>, Type::U8);
  define<dot<A, s8>>(table, opcode, kType<A>, Type::S8);
}

}  // namespace lane::integer

template <class Table>
void define_integer(Table& table) {
  using namespace lane;
  using namespace lane::integer;
  using enum Opcode;
  using enum Type;
  define<move<u32>>(table, Move, U32);
  define<move<Wide>>(table, Move, U64);
  define<integer::select>(table, Select, U32);
  define<select_wide>(table, Select, U64);
  define<add<u32>>(table, Add, U32);
  define<add_wide>(table, Add, U64);
  define<sub>(table, Sub, U32);
  define<sub_wide>(table, Sub, U64);
  define<add3>(table, Add3, U32);
  define<add3_carry>(table, Add3Carry, U32);
  define<add_saturated>(table, AddSaturated, S32);
  define<sub_saturated>(table, SubSaturated, S32);
  define_for<u32>(table);
  define_for<s32>(table);
  define_for<u64>(table);
  define_for<s64>(table);

  define<kOnHalves<add<u16>>>(table, Add, U16x2);
  define<kOnHalves<min<u16>>>(table, Min, U16x2);
  define<kOnHalves<min<s16>>>(table, Min, S16x2);
  define<kOnHalves<max<u16>>>(table, Max, U16x2);
  define<kOnHalves<max<s16>>>(table, Max, S16x2);
  define_dot<u16>(table, Dot2);
  define_dot<s16>(table, Dot2);
  define_dot<u8>(table, Dot4);
  define_dot<s8>(table, Dot4);
}

}  // namespace margay::ir
