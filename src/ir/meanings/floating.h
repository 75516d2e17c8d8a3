#pragma once

#include "ir/meanings/lane.h"
#include "numerics/arithmetic.h"

namespace margay::ir {
namespace lane::floating {

using numerics::Rounding;

// Fixing the rounding mode is what lets these compile to the host's own instructions.
template <class T, T (*Function)(T, Rounding), Rounding Mode = Rounding::NearestEven>
T unary(T a) {
  return Function(a, Mode);
}

template <class T, T (*Function)(T, T, Rounding)>
T binary(T a, T b) {
  return Function(a, b, Rounding::NearestEven);
}

template <class T, T (*Function)(T, T, T, Rounding)>
T ternary(T a, T b, T c) {
  return Function(a, b, c, Rounding::NearestEven);
}

template <class T, Rounding Mode>
inline constexpr auto kToIntegral = &unary<T, numerics::round_to_integral<T>, Mode>;

template <class T, class Table>
void define_for(Table& table) {
  using enum Opcode;
  namespace n = numerics;
  define<binary<T, n::add<T>>>(table, Add, kType<T>);
  define<binary<T, n::sub<T>>>(table, Sub, kType<T>);
  define<binary<T, n::mul<T>>>(table, Mul, kType<T>);
  define<ternary<T, n::fma<T>>>(table, MulAdd, kType<T>);
  define<binary<T, n::div<T>>>(table, Div, kType<T>);
  define<unary<T, n::sqrt<T>>>(table, Sqrt, kType<T>);
  define<n::add<T>>(table, AddRounded, kType<T>);
  define<n::sub<T>>(table, SubRounded, kType<T>);
  define<n::mul<T>>(table, MulRounded, kType<T>);
  define<n::fma<T>>(table, MulAddRounded, kType<T>);
  define<n::div<T>>(table, DivRounded, kType<T>);
  define<n::sqrt<T>>(table, SqrtRounded, kType<T>);
  define<n::neg<T>>(table, Neg, kType<T>);
  define<n::abs<T>>(table, Abs, kType<T>);
  define<n::min<T>>(table, Min, kType<T>);
  define<n::max<T>>(table, Max, kType<T>);
  define<n::copy_sign<T>>(table, CopySign, kType<T>);
  define<n::saturate<T>>(table, Saturate, kType<T>);
  define<kToIntegral<T, Rounding::NearestEven>>(table, RoundEven, kType<T>);
  define<kToIntegral<T, Rounding::Zero>>(table, Truncate, kType<T>);
  define<kToIntegral<T, Rounding::Down>>(table, Floor, kType<T>);
  define<kToIntegral<T, Rounding::Up>>(table, Ceiling, kType<T>);
}

template <class T, class Table>
void define_for_pairs(Table& table) {
  using enum Opcode;
  namespace n = numerics;
  constexpr Type kPair = kType<Pair<T>>;
  define<kOnHalves<binary<T, n::add<T>>>>(table, Add, kPair);
  define<kOnHalves<binary<T, n::sub<T>>>>(table, Sub, kPair);
  define<kOnHalves<binary<T, n::mul<T>>>>(table, Mul, kPair);
  define<kOnHalves<ternary<T, n::fma<T>>>>(table, MulAdd, kPair);
  define<kOnHalves<n::neg<T>>>(table, Neg, kPair);
  define<kOnHalves<n::abs<T>>>(table, Abs, kPair);
  define<kOnHalves<n::min<T>>>(table, Min, kPair);
  define<kOnHalves<n::max<T>>>(table, Max, kPair);
  define<kOnHalves<n::min_nan<T>>>(table, MinNan, kPair);
  define<kOnHalves<n::max_nan<T>>>(table, MaxNan, kPair);
  define<kOnHalves<n::xor_sign<T>>>(table, XorSign, kPair);
  define<kOnHalves<n::saturate<T>>>(table, Saturate, kPair);
  define<kOnHalves<n::relu<T>>>(table, Relu, kPair);
  define<kOnHalves<n::flush_to_zero<T>>>(table, Flush, kPair);
}

}  // namespace lane::floating

template <class Table>
void define_floating(Table& table) {
  using namespace lane;
  using namespace lane::floating;
  using enum Opcode;
  using enum Type;
  namespace n = numerics;
  define_for<float>(table);
  define_for<double>(table);
  define<n::min_nan<float>>(table, MinNan, F32);
  define<n::max_nan<float>>(table, MaxNan, F32);
  define<n::xor_sign<float>>(table, XorSign, F32);
  define<n::relu<float>>(table, Relu, F32);
  define<n::flush_to_zero<float>>(table, Flush, F32);
  define_flushing<kFlushing<binary<float, n::add<float>>>>(table, Add, F32);
  define_flushing<kFlushing<binary<float, n::sub<float>>>>(table, Sub, F32);
  define_flushing<kFlushing<n::neg<float>>>(table, Neg, F32);
  define_flushing<kFlushing<n::abs<float>>>(table, Abs, F32);
  define_flushing<kFlushing<n::min<float>>>(table, Min, F32);
  define_flushing<kFlushing<n::max<float>>>(table, Max, F32);
  define_flushing<binary<float, n::mul_ftz<float>>>(table, Mul, F32);
  define_flushing<ternary<float, n::fma_ftz<float>>>(table, MulAdd, F32);
  define_flushing<binary<float, n::div_ftz>>(table, Div, F32);
  define_flushing<n::mul_ftz<float>>(table, MulRounded, F32);
  define_flushing<n::fma_ftz<float>>(table, MulAddRounded, F32);
  define_flushing<n::div_ftz>(table, DivRounded, F32);
}

// These exist only in pairs: a lone value is a pair whose high half means nothing.
template <class Table>
void define_small_floats(Table& table) {
  using namespace lane;
  using namespace lane::floating;
  using enum Opcode;
  define_for_pairs<Half>(table);
  define_for_pairs<BFloat16>(table);
  define_flushing<kOnHalves<binary<Half, numerics::mul_ftz<Half>>>>(table, Mul, Type::F16x2);
  define_flushing<kOnHalves<ternary<Half, numerics::fma_ftz<Half>>>>(table, MulAdd, Type::F16x2);
}

}  // namespace margay::ir
