#pragma once

// Correctly rounded arithmetic on double, float, Half and BFloat16, with the GPU's NaNs. Given a
// constant rounding mode, all of it but double's directed modes is branch-free and vectorises.

#include <cmath>

#include "numerics/convert.h"
#include "numerics/directed.h"

#pragma clang attribute push([[gnu::always_inline]], apply_to = function)
namespace margay::numerics {

// Replaces the host's NaN by the GPU's. Only double keeps a payload: that of the first NaN among
// the operands, which are listed here in the hardware's order of priority.
template <Float T, std::same_as<T>... Operands>
constexpr T with_gpu_nan(T result, Operands... by_priority) {
  T nan = default_nan<T>();
  if constexpr (std::same_as<T, double>) {
    bool found = false;
    ((nan = !found && is_nan(by_priority) ? quieted(by_priority) : nan,
      found |= is_nan(by_priority)),
     ...);
  }
  return is_nan(result) ? nan : result;
}

namespace detail {

template <Float T>
constexpr double widen(T x) {
  return to_host(x);
}

// For a sum or product. Float is over twice as precise as the 16-bit formats, so rounding one to
// float first does no harm.
template <Float T>
constexpr T nearest(Host<T> x) {
  if constexpr (std::floating_point<T>) {
    return x;
  } else {
    return narrow<T>(x, Rounding::NearestEven);
  }
}

// a + b rounded to odd, which a later rounding to a smaller format cannot tell from the exact sum.
inline double sum_to_odd(double a, double b, Rounding rounding) {
  const double sum = rounding == Rounding::Down ? -(-a - b) : a + b;  // For the sign of a zero.
  const double b_share = sum - a;
  const double error = (a - (sum - b_share)) + (b - b_share);
  const u64 truncated = to_bits(sum) - ((to_bits(sum) ^ to_bits(error)) >> 63);
  return std::abs(error) > 0 ? from_bits<double>(truncated | 1) : sum;
}

// The zero that leaves any value as it is when added.
template <Float T>
constexpr T neutral_zero(Rounding rounding) {
  return rounding == Rounding::Down ? T{} : flip_sign(T{});
}

template <Float T>
constexpr T kOne = from_bits<T>(Format<T>::kOne);

template <Float T>
inline T fused(T a, T b, T c, Rounding rounding) {
  if constexpr (std::same_as<T, double>) {
    return directed::fma(a, b, c, rounding);
  } else {
    return narrow<T>(sum_to_odd(widen(a) * widen(b), widen(c), rounding), rounding);
  }
}

}  // namespace detail

template <Float T>
inline T add(T a, T b, Rounding rounding = Rounding::NearestEven) {
  if (rounding == Rounding::NearestEven) {
    return with_gpu_nan(detail::nearest<T>(to_host(a) + to_host(b)), b, a);
  }
  return with_gpu_nan(detail::fused(a, detail::kOne<T>, b, rounding), b, a);
}

template <Float T>
inline T sub(T a, T b, Rounding rounding = Rounding::NearestEven) {
  return add(a, is_nan(b) ? b : flip_sign(b), rounding);
}

template <Float T>
inline T mul(T a, T b, Rounding rounding = Rounding::NearestEven) {
  if (rounding == Rounding::NearestEven) {
    return with_gpu_nan(detail::nearest<T>(to_host(a) * to_host(b)), b, a);
  }
  return with_gpu_nan(detail::fused(a, b, detail::neutral_zero<T>(rounding), rounding), b, a);
}

template <Float T>
inline T fma(T a, T b, T c, Rounding rounding = Rounding::NearestEven) {
  if constexpr (std::floating_point<T>) {
    if (rounding == Rounding::NearestEven) return with_gpu_nan(std::fma(a, b, c), b, c, a);
  }
  return with_gpu_nan(detail::fused(a, b, c, rounding), b, c, a);
}

// A quotient or root of floats is never so near a float that double's rounding hides which side
// it lies on.
template <std::floating_point T>
inline T div(T a, T b, Rounding rounding = Rounding::NearestEven) {
  if (rounding == Rounding::NearestEven) return with_gpu_nan(a / b, a, b);
  if constexpr (std::same_as<T, double>) {
    return with_gpu_nan(directed::div(a, b, rounding), a, b);
  } else {
    return narrow<T>(double{a} / double{b}, rounding);
  }
}

template <std::floating_point T>
inline T sqrt(T a, Rounding rounding = Rounding::NearestEven) {
  if (rounding == Rounding::NearestEven) return with_gpu_nan(std::sqrt(a), a);
  if constexpr (std::same_as<T, double>) {
    return with_gpu_nan(directed::sqrt(a, rounding), a);
  } else {
    return narrow<T>(std::sqrt(double{a}), rounding);
  }
}

template <std::floating_point T>
inline T rcp(T a, Rounding rounding = Rounding::NearestEven) {
  return div(T{1}, a, rounding);
}

// The neg and abs instructions, which are arithmetic: a NaN does not simply change its sign.
template <Float T>
constexpr T neg(T a) {
  return with_gpu_nan(flip_sign(a), a);
}

template <Float T>
constexpr T abs(T a) {
  return with_gpu_nan(clear_sign(a), a);
}

namespace detail {

// Numbers in order, with -0 below +0.
template <Float T>
constexpr auto rank(T x) {
  const auto flipped = is_negative(x) ? to_bits(x) ^ Format<T>::kMagnitude : to_bits(x);
  return static_cast<std::make_signed_t<Bits<T>>>(flipped);
}

template <Float T>
constexpr T choose_number(T a, T b, bool prefer_a) {
  return with_gpu_nan(is_nan(b) || (prefer_a && !is_nan(a)) ? a : b, b, a);
}

}  // namespace detail

// A NaN loses to a number.
template <Float T>
constexpr T min(T a, T b) {
  return detail::choose_number(a, b, detail::rank(a) < detail::rank(b));
}

template <Float T>
constexpr T max(T a, T b) {
  return detail::choose_number(a, b, detail::rank(a) > detail::rank(b));
}

// .NaN: a NaN wins.
template <Float T>
constexpr T min_nan(T a, T b) {
  return is_nan(a) || is_nan(b) ? default_nan<T>() : min(a, b);
}

template <Float T>
constexpr T max_nan(T a, T b) {
  return is_nan(a) || is_nan(b) ? default_nan<T>() : max(a, b);
}

// .xorsign.abs, given the min or max of the operands' magnitudes.
template <Float T>
constexpr T xor_sign(T chosen, T a, T b) {
  return is_nan(chosen) ? chosen : from_bits<T>(to_bits(chosen) | (sign_bit(a) ^ sign_bit(b)));
}

namespace detail {

// The hardware rounds to full precision, as if exponents went on, and then flushes what is below
// the normal range. So a result that is normal only thanks to the coarser rounding of subnormals
// is flushed too. The same operation at twice the size shows which these are.
template <Float T>
constexpr T flush_result(T result, T doubled) {
  const bool underflows = magnitude_bits(doubled) < 2 * Format<T>::kMinNormal || is_tiny(result);
  return from_bits<T>(underflows ? sign_bit(result) : to_bits(result));
}

template <Float T>
inline T twice(T x) {
  return nearest<T>(2 * to_host(x));
}

}  // namespace detail

// .ftz, for the operations whose result can round up to the smallest normal number. For all others
// it is flush_to_zero on the operands and on the result.
template <Float T>
inline T mul_ftz(T a, T b, Rounding rounding = Rounding::NearestEven) {
  a = flush_to_zero(a);
  b = flush_to_zero(b);
  return detail::flush_result(mul(a, b, rounding), mul(detail::twice(a), b, rounding));
}

template <Float T>
inline T fma_ftz(T a, T b, T c, Rounding rounding = Rounding::NearestEven) {
  a = flush_to_zero(a);
  b = flush_to_zero(b);
  c = flush_to_zero(c);
  return detail::flush_result(fma(a, b, c, rounding),
                              fma(detail::twice(a), b, detail::twice(c), rounding));
}

inline float div_ftz(float a, float b, Rounding rounding = Rounding::NearestEven) {
  a = flush_to_zero(a);
  b = flush_to_zero(b);
  return detail::flush_result(div(a, b, rounding), div(2 * a, b, rounding));
}

// cvt.ftz between floats. It flushes only on a side that is float, and never on the way to Half.
template <Float To, Float From>
inline To convert_ftz(From x, Rounding rounding = Rounding::NearestEven) {
  if constexpr (std::same_as<From, float> && !std::same_as<To, Half>) {
    return convert<To>(with_gpu_nan(flush_to_zero(x)), rounding);
  } else if constexpr (std::same_as<To, float> && std::same_as<From, double>) {
    return detail::flush_result(convert<To>(x, rounding), convert<To>(2 * x, rounding));
  } else if constexpr (std::same_as<To, float>) {
    return with_gpu_nan(flush_to_zero(convert<To>(x)));
  } else {
    return convert<To>(x, rounding);
  }
}

}  // namespace margay::numerics
#pragma clang attribute pop
