#pragma once

// The multi-function unit, SASS's MUFU, equal to an H100's on every input. Each function reduces
// its argument to a position in a table, interpolates and truncates. Subnormals count as zero.

#include <cmath>
#include <limits>

#include "numerics/convert.h"
#include "numerics/mufu_tables.h"

#pragma clang attribute push([[gnu::always_inline]], apply_to = function)
namespace margay::numerics::mufu {
namespace detail {

constexpr float kInfinity = std::numeric_limits<float>::infinity();
template <class T>
constexpr T kAllOnesNan = from_bits<T>(Format<T>::kMagnitude);
constexpr float kNan = kAllOnesNan<float>;
constexpr u32 kFractionBits = Format<float>::kFractionBits;

constexpr u32 fraction_of(float x) { return to_bits(x) & Format<float>::kFraction; }
constexpr u32 fraction_of(double x) { return (to_bits(x) >> 32 & 0xfffff) << 3; }

// x * 2^exponent as a T, for a positive normal x. Too small a result is zero, too large a one
// garbage.
template <class T = float>
constexpr T scale(float x, s32 exponent) {
  using F = Format<T>;
  const Bits<T> bits = to_bits(T{x}) + (static_cast<Bits<T>>(exponent) << F::kFractionBits);
  return from_bits<T>(exponent_of(x) + exponent < F::kMinExponent ? 0 : bits);
}

// Over [1, 4), since an even power of two has an exact root.
template <class T>
constexpr u32 root_position(T x) {
  return (exponent_of(x) & 1) << kFractionBits | fraction_of(x);
}

template <class T>
constexpr T reciprocal(T x) {
  T y = scale<T>(interpolate_in_binade(kRcp, fraction_of(x) << 1, -1), -exponent_of(x));
  y = copy_sign<T>(is_tiny(x) ? kInfinity : y, x);
  return is_nan(x) ? kAllOnesNan<T> : y;
}

template <class T>
constexpr T reciprocal_root(T x) {
  const u32 position = root_position(x);
  const float root = interpolate_in_binade(kRsq, position, -1);
  T y = scale<T>(position == 0 ? 1 : root, -(exponent_of(x) >> 1));
  y = is_finite(x) ? y : 0;
  y = x > 0 ? y : kAllOnesNan<T>;
  const T pole = copy_sign<T>(kInfinity, x);
  return is_tiny(x) ? pole : y;
}

// A turn is 2^25 phases. The table runs backwards in the second and fourth quarters.
constexpr u32 kQuarterTurn = 1U << 23;

inline u32 phase_of(float turns) {
  const float size = is_finite(turns) ? std::abs(turns) : 0;
  return static_cast<s32>((size - std::trunc(size)) * 0x1p25F);
}

constexpr float sine(u32 phase) {
  const u32 position = ((phase & kQuarterTurn) != 0 ? ~phase : phase) % kQuarterTurn;
  const float y = truncate(interpolate(kSin, position));
  return (phase & 2 * kQuarterTurn) != 0 ? -y : y;
}

}  // namespace detail

constexpr float rcp(float x) { return detail::reciprocal(x); }

constexpr float rsq(float x) { return detail::reciprocal_root(x); }

constexpr float sqrt(float x) {
  using namespace detail;
  float y = scale(interpolate_in_binade(kSqrt, root_position(x), 0), exponent_of(x) >> 1);
  y = is_finite(x) ? y : kInfinity;
  y = x > 0 ? y : kNan;
  const float zero = copy_sign(0.0F, x);
  return is_tiny(x) ? zero : y;
}

inline float ex2(float x) {
  using namespace detail;
  constexpr u32 kFraction = Format<float>::kFraction;
  const auto size = static_cast<s32>((std::abs(x) < 128 ? std::abs(x) : 128) * 0x1p23F);
  const s32 negated = (size & kFraction) == 0 ? -size : ~size;
  const s32 fixed = is_negative(x) ? negated : size;
  const float y = scale(interpolate_in_binade(kEx2, fixed & kFraction, 0), fixed >> kFractionBits);
  return is_nan(x) ? kNan : y;
}

// The sum of exponent and logarithm has 36 fraction bits, and is negated by inverting them.
inline float lg2(float x) {
  using namespace detail;
  const double logarithm = std::trunc(interpolate(kLg2, fraction_of(x)) * 0x1p36) * 0x1p-36;
  float y = truncate(exponent_of(x) + logarithm + (x < 1 ? 0x1p-36 : 0));
  y = x == 1 ? 0 : y;
  y = is_finite(x) ? y : kInfinity;
  y = x > 0 ? y : kNan;
  return is_tiny(x) ? -kInfinity : y;
}

inline float sin(float turns) {
  const float y = detail::sine(detail::phase_of(turns));
  const float odd = from_bits<float>(to_bits(y) ^ sign_bit(turns));
  return is_finite(turns) ? odd : detail::kNan;
}

inline float cos(float turns) {
  const float y = detail::sine(detail::phase_of(turns) + detail::kQuarterTurn);
  return is_finite(turns) ? y : detail::kNan;
}

// Below the table's range the result is x itself, even a subnormal one.
inline float tanh(float x) {
  using namespace detail;
  constexpr s32 kLowest = -8;
  constexpr s32 kHighest = kLowest + static_cast<s32>(kTanhBinades.size()) - 1;
  const s32 exponent = std::clamp(exponent_of(x), kLowest, kHighest);
  const Binade& binade = kTanhBinades[exponent - kLowest];
  const u32 position =
      (binade.first_segment << kOffsetBits) + (fraction_of(x) >> binade.ignored_bits);
  float y = scale(truncate(interpolate(kTanh, position)), std::min(exponent + 1, 0));
  y = exponent_of(x) < kLowest ? x : y;
  y = exponent_of(x) > kHighest ? 1 : y;
  y = copy_sign(y, x);
  return is_nan(x) ? kNan : y;
}

constexpr u32 high_word(double x) { return to_bits(x) >> 32; }
constexpr double from_high_word(u32 high) { return from_bits<double>(u64{high} << 32); }

// From the high word of a double to the high word of a double.
constexpr u32 rcp64h(u32 high) { return high_word(detail::reciprocal(from_high_word(high))); }
constexpr u32 rsq64h(u32 high) { return high_word(detail::reciprocal_root(from_high_word(high))); }

// The 16-bit forms truncate the float result, though a Half that is too large is still infinite.
inline Half ex2(Half x) {
  const float y = ex2(to_host(x));
  return convert<Half>(y >= 0x1p16F ? detail::kInfinity : y, Rounding::Zero);
}
inline Half tanh(Half x) { return convert<Half>(tanh(to_host(x)), Rounding::Zero); }
inline BFloat16 ex2(BFloat16 x) { return convert<BFloat16>(ex2(to_host(x)), Rounding::Zero); }
inline BFloat16 tanh(BFloat16 x) { return convert<BFloat16>(tanh(to_host(x)), Rounding::Zero); }

}  // namespace margay::numerics::mufu
#pragma clang attribute pop
