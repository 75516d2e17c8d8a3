#pragma once

// The one place where a value is rounded to a format.

#include <algorithm>
#include <limits>

#include "numerics/format.h"

#pragma clang attribute push([[gnu::always_inline]], apply_to = function)
namespace margay::numerics {

enum class Rounding : u8 { NearestEven, Zero, Down, Up, NearestAway };

// Whether an inexact value of this sign always moves towards zero.
constexpr bool truncates(Rounding rounding, bool negative) {
  return rounding == Rounding::Zero || rounding == (negative ? Rounding::Up : Rounding::Down);
}

// magnitude / 2^shift, rounded. The top bit of magnitude is clear, and 0 < shift < its width.
template <std::unsigned_integral U>
constexpr U shift_and_round(U magnitude, U shift, bool negative, Rounding rounding) {
  const U half = U{1} << (shift - 1);
  U bias = truncates(rounding, negative) ? 0 : 2 * half - 1;
  if (rounding == Rounding::NearestEven) bias = half - 1 + ((magnitude >> shift) & 1);
  if (rounding == Rounding::NearestAway) bias = half;
  return (magnitude + bias) >> shift;
}

// A finite value on its way to a format: significand * 2^(exponent - kPoint). Bit kPoint is the
// highest one set, unless the value is below the format's normal range. Where lower bits have been
// lost, bit 0 is set to stand for them.
template <std::unsigned_integral U>
struct Unrounded {
  static constexpr int kPoint = std::numeric_limits<U>::digits - 3;
  bool negative;
  std::make_signed_t<U> exponent;
  U significand;
};

template <Float T, class U>
constexpr T round_to(Unrounded<U> x, Rounding rounding) {
  using F = Format<T>;
  using S = std::make_signed_t<U>;
  const S exponent = std::clamp<S>(x.exponent, F::kMinExponent, F::kBias + 2);
  const S shortfall = std::max<S>(F::kMinExponent - x.exponent, 0);
  const U shift = std::min<S>(x.kPoint - F::kFractionBits + shortfall, x.kPoint + 2);
  // The leading bit adds one to the exponent field, and so does a carry out of the fraction.
  const U magnitude = (static_cast<U>(exponent - F::kMinExponent) << F::kFractionBits) +
                      shift_and_round(x.significand, shift, x.negative, rounding);
  const U limit = truncates(rounding, x.negative) ? F::kMaxFinite : F::kInfinity;
  return from_bits<T>(
      static_cast<Bits<T>>(std::min(magnitude, limit) | (x.negative ? F::kSign : 0)));
}

// A finite float or double, exactly.
template <std::floating_point T>
constexpr Unrounded<Bits<T>> unpack(T x) {
  using F = Format<T>;
  using U = Bits<T>;
  const auto field = static_cast<std::make_signed_t<U>>(magnitude_bits(x) >> F::kFractionBits);
  const U significand = (to_bits(x) & F::kFraction) | (field != 0 ? F::kMinNormal : 0);
  return {is_negative(x), (field != 0 ? field : 1) - F::kBias,
          significand << (Unrounded<U>::kPoint - F::kFractionBits)};
}

// magnitude * 2^scale, for a magnitude other than zero.
constexpr Unrounded<u64> normalize(bool negative, u128 magnitude, int scale) {
  constexpr int kLost = 127 - Unrounded<u64>::kPoint;
  const auto high = static_cast<u64>(magnitude >> 64);
  const int zeros =
      high != 0 ? std::countl_zero(high) : 64 + std::countl_zero(static_cast<u64>(magnitude) | 1);
  const u128 aligned = magnitude << zeros;
  const bool inexact = aligned << (128 - kLost) != 0;
  return {negative, 127 - zeros + scale, static_cast<u64>(aligned >> kLost) | (inexact ? 1 : 0)};
}

}  // namespace margay::numerics
#pragma clang attribute pop
