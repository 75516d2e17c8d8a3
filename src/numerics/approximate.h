#pragma once

// PTX's approximate instructions, as ptxas builds them around the multi-function unit for sm_90.
// The unit flushes subnormals, so the forms without .ftz scale them into its range and back. With
// .ftz, rcp, rsqrt, sqrt, ex2 and lg2 are the bare unit; so are tanh and the 16-bit forms.

#include <cmath>
#include <limits>
#include <utility>

#include "numerics/arithmetic.h"
#include "numerics/mufu.h"

#pragma clang attribute push([[gnu::always_inline]], apply_to = function)
namespace margay::numerics {
namespace detail {

// The factor that makes a subnormal normal.
constexpr float subnormal_scale(float x) { return is_tiny(x) ? 0x1p24F : 1; }

// The factor that makes both a divisor and its reciprocal normal.
inline float divisor_scale(float x) { return std::abs(x) > 0x1p126F ? 0.25F : subnormal_scale(x); }

inline float to_turns(float radians) { return mul(radians, 0x1.45f306p-3F, Rounding::Zero); }

}  // namespace detail

inline float rcp_approx(float x) {
  const float scale = detail::divisor_scale(x);
  return mul(mufu::rcp(x * scale), scale);
}

inline float rsqrt_approx(float x) {
  return mul(mufu::rsq(x * detail::subnormal_scale(x)), is_tiny(x) ? 0x1p12F : 1);
}

inline float sqrt_approx(float x) {
  return mul(mufu::sqrt(x * detail::subnormal_scale(x)), is_tiny(x) ? 0x1p-12F : 1);
}

inline float ex2_approx(float x) {
  const bool underflows = x < -126;
  const float y = mufu::ex2(underflows ? x / 2 : x);
  return underflows ? y * y : y;
}

inline float lg2_approx(float x) {
  const float y = mufu::lg2(x * detail::subnormal_scale(x));
  return is_tiny(x) ? add(y, -24.0F) : y;
}

// The same with and without .ftz.
inline float sin_approx(float x) { return mufu::sin(detail::to_turns(x)); }
inline float cos_approx(float x) { return mufu::cos(detail::to_turns(x)); }

// Each quotient ends in a multiplication, which ptxas may fuse with an addition.
using Factors = std::pair<float, float>;

inline Factors div_approx_factors(float a, float b) {
  const float scale = detail::subnormal_scale(b);
  return {mufu::rcp(b * scale), a * scale};
}

inline Factors div_approx_ftz_factors(float a, float b) { return {mufu::rcp(b), a}; }

inline Factors div_full_factors(float a, float b) {
  const float scale = detail::divisor_scale(b);
  return {mufu::rcp(b * scale), a * scale};
}

inline Factors div_full_ftz_factors(float a, float b) {
  const float scale = detail::divisor_scale(flush_to_zero(b));
  return {mufu::rcp(mul_ftz(b, scale)), mul_ftz(a, scale)};
}

inline float product(Factors f) { return mul(f.first, f.second); }
inline float product_ftz(Factors f) { return mul_ftz(f.first, f.second); }

inline float div_approx(float a, float b) { return product(div_approx_factors(a, b)); }
inline float div_approx_ftz(float a, float b) { return product_ftz(div_approx_ftz_factors(a, b)); }
inline float div_full(float a, float b) { return product(div_full_factors(a, b)); }
inline float div_full_ftz(float a, float b) { return product_ftz(div_full_ftz_factors(a, b)); }

inline double rcp_approx_ftz(double x) {
  return mufu::from_high_word(mufu::rcp64h(mufu::high_word(x)));
}

inline double rsqrt_approx_ftz(double x) {
  return mufu::from_high_word(mufu::rsq64h(mufu::high_word(x)));
}

// The 20-bit seed, refined by one third-order step.
inline double rsqrt_approx(double x) {
  const double scaled = is_tiny(x) ? x * 0x1p54 : x;
  const double seed = rsqrt_approx_ftz(scaled);
  const double error = std::fma(scaled, -(seed * seed), 1);
  const double refined = std::fma(std::fma(error, 0.375, 0.5), seed * error, seed);
  const double number = is_tiny(x) ? refined * 0x1p27 : refined;
  const bool seed_is_exact = x == 0 || x > std::numeric_limits<double>::max();
  return with_gpu_nan(seed_is_exact ? seed : number, x);
}

// SASS's FCHK: whether a / b must take the slow path. Only the exponents count.
constexpr bool division_needs_care(float a, float b) {
  const auto within = [](s32 value, s32 low, s32 high) { return value >= low && value <= high; };
  return !(within(exponent_of(a), -102, 127) && within(exponent_of(b), -125, 124) &&
           within(exponent_of(a) - exponent_of(b), -124, 126));
}

}  // namespace margay::numerics
#pragma clang attribute pop
