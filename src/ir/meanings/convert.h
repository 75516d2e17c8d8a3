#pragma once

#include "ir/meanings/lane.h"
#include "numerics/arithmetic.h"

namespace margay::ir {
namespace lane::convert {

using numerics::Rounding;

template <class To, class From>
To extend(From a) {
  return a;
}

inline Wide widen(s32 a) { return {static_cast<u32>(a), static_cast<u32>(a >> 31)}; }

template <class To, class From>
To rounded(From a, Rounding rounding) {
  return numerics::convert<To>(a, rounding);
}

template <class To, class From>
To usual(From a) {
  return rounded<To>(a, std::integral<To> ? Rounding::Zero : Rounding::NearestEven);
}

template <bool Finite>
float to_tf32(float a, Rounding rounding) {
  return numerics::to_tf32(a, rounding, Finite);
}

template <class To, class... From, class Table>
void define_usual(Table& table) {
  (define<usual<To, From>>(table, Opcode::Convert, kType<To>, kType<From>), ...);
}

template <class To, class... From, class Table>
void define_rounded(Table& table) {
  (define<rounded<To, From>>(table, Opcode::ConvertRounded, kType<To>, kType<From>), ...);
}

template <class... To, class Table>
void define_to_integers(Table& table) {
  (define_usual<To, float, double>(table), ...);
}

}  // namespace lane::convert

template <class Table>
void define_convert(Table& table) {
  using namespace lane;
  using namespace lane::convert;
  using enum Opcode;
  using enum Type;
  namespace n = numerics;
  define<extend<u32, u8>>(table, Convert, U32, U8);
  define<extend<u32, u16>>(table, Convert, U32, U16);
  define<extend<s32, s8>>(table, Convert, S32, S8);
  define<extend<s32, s16>>(table, Convert, S32, S16);
  define<widen>(table, Convert, S64, S32);

  define_to_integers<u8, s8, u16, s16, u32, s32, u64, s64>(table);
  define_usual<float, u32, s32, u64, s64, Half, BFloat16, double>(table);
  define_usual<double, u32, s32, u64, s64, Half, BFloat16, float>(table);
  define_usual<Half, float>(table);
  define_usual<BFloat16, float>(table);
  define_rounded<float, u32, s32, u64, s64, double>(table);
  define_rounded<double, u64, s64>(table);
  define_rounded<Half, u64, s64, float, double>(table);
  define_rounded<BFloat16, u64, s64, float, double>(table);
  define_flushing<n::convert_ftz<float, double>>(table, ConvertRounded, F32, F64);

  define<to_tf32<false>>(table, ConvertRounded, TF32, F32);
  define<to_tf32<true>>(table, ConvertFinite, TF32, F32);
  define<n::convert_satfinite<Half, float>>(table, ConvertFinite, F16, F32);
  define<n::convert_satfinite<BFloat16, float>>(table, ConvertFinite, BF16, F32);
  define<n::convert_satfinite<n::E4M3, float>>(table, ConvertFinite, E4M3, F32);
  define<n::convert_satfinite<n::E5M2, float>>(table, ConvertFinite, E5M2, F32);
  define<usual<Half, n::E4M3>>(table, Convert, F16, E4M3);
  define<usual<Half, n::E5M2>>(table, Convert, F16, E5M2);
}

}  // namespace margay::ir
