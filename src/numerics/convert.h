#pragma once

// Conversions: the cvt instruction and its modifiers.

#include <cmath>
#include <limits>

#include "numerics/format.h"
#include "numerics/rounding.h"

#pragma clang attribute push([[gnu::always_inline]], apply_to = function)
namespace margay::numerics {

// The host type that holds every value of T.
template <Float T>
using Host = std::conditional_t<std::same_as<T, double>, double, float>;

// The same value in a host type, to compare or print. A NaN stays some NaN.
template <Float T>
constexpr Host<T> to_host(T x) {
  using F = Format<T>;
  using H = Format<float>;
  constexpr int kShift = H::kFractionBits - F::kFractionBits;
  if constexpr (std::floating_point<T>) {
    return x;
  } else if constexpr (F::kBias == H::kBias) {
    return from_bits<float>(u32{x.bits} << kShift);
  } else {
    constexpr auto kStep =
        from_bits<float>((H::kBias + F::kMinExponent - F::kFractionBits) << H::kFractionBits);
    const u32 magnitude = magnitude_bits(x);
    const u32 normal = (magnitude << kShift) + ((H::kBias - F::kBias) << H::kFractionBits);
    const u32 subnormal = to_bits(static_cast<float>(static_cast<s32>(magnitude)) * kStep);
    const u32 finite = is_tiny(x) ? subnormal : normal;
    const u32 special = H::kInfinity | (magnitude << kShift);
    return from_bits<float>((is_finite(x) ? finite : special) | (is_negative(x) ? H::kSign : 0));
  }
}

// Rounds to a smaller format. Every NaN becomes the default one.
template <Float To, std::floating_point From>
constexpr To narrow(From x, Rounding rounding) {
  using F = Format<To>;
  const auto infinity = from_bits<To>(F::kInfinity | (is_negative(x) ? F::kSign : 0));
  const To number = is_finite(x) ? round_to<To>(unpack(x), rounding) : infinity;
  return is_nan(x) ? default_nan<To>() : number;
}

// A NaN keeps its sign and the top of its payload.
template <Float To, Float From>
constexpr To carry_nan(From nan) {
  constexpr int kGrowth = Format<To>::kFractionBits - Format<From>::kFractionBits;
  const u64 payload = to_bits(nan) & Format<From>::kFraction;
  const u64 moved = payload << std::max(kGrowth, 0) >> std::max(-kGrowth, 0);
  const u64 sign = is_negative(nan) ? Format<To>::kSign : 0;
  return quieted(from_bits<To>(static_cast<Bits<To>>(sign | Format<To>::kInfinity | moved)));
}

// Float to float.
template <Float To, Float From>
constexpr To convert(From x, Rounding rounding = Rounding::NearestEven) {
  const Host<From> value = to_host(x);
  To number;
  if constexpr (!std::floating_point<To>) {
    number = narrow<To>(value, rounding);
  } else if constexpr (sizeof(To) < sizeof(From)) {
    number = rounding == Rounding::NearestEven ? static_cast<To>(x) : narrow<To>(x, rounding);
  } else {
    number = value;
  }
  if constexpr (std::same_as<To, double> || std::same_as<From, double>) {
    return is_nan(x) ? carry_nan<To>(x) : number;
  } else if constexpr (std::same_as<To, float> && std::same_as<From, BFloat16>) {
    return number;
  } else {
    return is_nan(x) ? default_nan<To>() : number;
  }
}

// The nearest whole number in that direction: cvt.rni, .rzi, .rmi and .rpi.
template <Float T>
inline T round_to_integral(T x, Rounding rounding) {
  const Host<T> value = to_host(x);
  Host<T> whole{};
  switch (rounding) {
    case Rounding::NearestEven: whole = std::rint(value); break;
    case Rounding::Zero: whole = std::trunc(value); break;
    case Rounding::Down: whole = std::floor(value); break;
    case Rounding::Up: whole = std::ceil(value); break;
    case Rounding::NearestAway: whole = std::round(value); break;
  }
  return convert<T>(is_nan(x) ? value : whole);
}

// Float to integer. Values out of range saturate.
template <std::integral To, Float From>
inline To convert(From x, Rounding rounding) {
  using Limits = std::numeric_limits<To>;
  using H = Host<From>;
  constexpr H kLowest = Limits::min();
  constexpr H kPastHighest = H{2} * static_cast<H>(To{1} << (Limits::digits - 1));
  constexpr bool kWide = sizeof(From) == 8 || sizeof(To) == 8;
  constexpr auto kFromNan = static_cast<To>(kWide ? u64{1} << (8 * sizeof(To) - 1) : 0);

  const H value = to_host(x);
  const H whole = rounding == Rounding::Zero ? value : round_to_integral(value, rounding);
  const H raised = whole > kLowest ? whole : kLowest;
  const auto inside = static_cast<To>(raised < kPastHighest ? raised : H{0});
  const To number = raised < kPastHighest ? inside : Limits::max();
  return is_nan(x) ? kFromNan : number;
}

// Integer to float.
template <Float To, std::integral From>
constexpr To convert(From x, Rounding rounding = Rounding::NearestEven) {
  if constexpr (std::floating_point<To>) {
    constexpr bool kExact = std::numeric_limits<From>::digits <= std::numeric_limits<To>::digits;
    if (kExact || rounding == Rounding::NearestEven) return static_cast<To>(x);
  }
  if constexpr (sizeof(From) < 8) {
    return convert<To>(static_cast<double>(x), rounding);
  } else {
    const s128 value = x;
    const auto exact = normalize(value < 0, value < 0 ? -value : value, 0);
    return x == 0 ? To{} : round_to<To>(exact, rounding);
  }
}

// .sat: clamps to [+0, 1], and a NaN becomes +0.
template <Float T>
constexpr T saturate(T x) {
  using F = Format<T>;
  return from_bits<T>(to_bits(x) > F::kInfinity ? 0 : std::min(to_bits(x), F::kOne));
}

// .relu: negative values become +0.
template <Float T>
constexpr T relu(T x) {
  const T number = is_negative(x) ? T{} : x;
  return is_nan(x) ? default_nan<T>() : number;
}

// Float to a smaller float with .satfinite: what would be infinite is the largest finite value.
template <Float To, Float From>
constexpr To convert_satfinite(From x, Rounding rounding = Rounding::NearestEven) {
  const To rounded = convert<To>(x, rounding);
  const To largest = copy_sign(from_bits<To>(Format<To>::kMaxFinite), rounded);
  return is_finite(rounded) || is_nan(x) ? rounded : largest;
}

// A tf32 is kept in a float whose low 13 bits are zero. On sm_90, rounding to nearest-away and
// .satfinite are integer arithmetic on the bits, which takes no care of a NaN.
constexpr float to_tf32(float x, Rounding rounding, bool satfinite = false) {
  constexpr u32 kDropped = 13;
  const u32 rounded = shift_and_round(magnitude_bits(x), kDropped, is_negative(x), rounding);
  const u32 nan = to_bits(rounding == Rounding::NearestAway ? x : default_nan<float>());
  const u32 bits = is_nan(x) ? nan >> kDropped << kDropped : sign_bit(x) | rounded << kDropped;
  const bool limited = satfinite && !is_finite(from_bits<float>(bits));
  return from_bits<float>(limited ? bits - (1U << kDropped) : bits);
}

}  // namespace margay::numerics
#pragma clang attribute pop
