#pragma once

// The floating-point types of the GPU, and how their bits are laid out.
//
// Everything in this layer is a pure function of one lane's values and is defined for all of them,
// so a caller may compute inactive lanes too. The host must be in its default floating-point mode
// (round to nearest, subnormals kept), which nothing here changes.
//
// A loop over lanes vectorises only if it has no calls and no branches. So the headers force their
// functions inline, and work out both sides of a choice before making it.

#include <bit>
#include <concepts>
#include <type_traits>

#include "support/integers.h"

namespace margay::numerics {

struct Half {
  u16 bits;
};
struct BFloat16 {
  u16 bits;
};
struct E4M3 {
  u8 bits;
};
struct E5M2 {
  u8 bits;
};

// What the top exponent stands for.
enum class Specials : u8 { InfinityAndNans, OneNan };

template <std::unsigned_integral Storage, int ExponentBits, int FractionBits,
          Specials Top = Specials::InfinityAndNans>
struct Layout {
  using Bits = Storage;
  static constexpr int kFractionBits = FractionBits;
  static constexpr int kBias = (1 << (ExponentBits - 1)) - 1;
  static constexpr int kMinExponent = 1 - kBias;
  static constexpr bool kHasInfinity = Top == Specials::InfinityAndNans;

  static constexpr Bits kSign = Bits{1} << (ExponentBits + FractionBits);
  static constexpr Bits kMagnitude = kSign - 1;
  static constexpr Bits kMinNormal = Bits{1} << FractionBits;
  static constexpr Bits kFraction = kMinNormal - 1;
  static constexpr Bits kQuiet = kMinNormal >> 1;
  static constexpr Bits kOne = Bits{kBias} << FractionBits;
  // The first magnitude past the finite ones: infinity, or NaN where there is no infinity.
  static constexpr Bits kInfinity = kHasInfinity ? kMagnitude - kFraction : kMagnitude;
  static constexpr Bits kMaxFinite = kInfinity - 1;
};

template <class T>
struct Format;
template <>
struct Format<double> : Layout<u64, 11, 52> {};
template <>
struct Format<float> : Layout<u32, 8, 23> {};
template <>
struct Format<Half> : Layout<u16, 5, 10> {};
template <>
struct Format<BFloat16> : Layout<u16, 8, 7> {};
template <>
struct Format<E4M3> : Layout<u8, 4, 3, Specials::OneNan> {};
template <>
struct Format<E5M2> : Layout<u8, 5, 2> {};

template <class T>
concept Float = requires { typename Format<T>::Bits; };

template <Float T>
using Bits = typename Format<T>::Bits;

template <Float T>
constexpr Bits<T> to_bits(T x) {
  if constexpr (std::floating_point<T>) {
    return std::bit_cast<Bits<T>>(x);
  } else {
    return x.bits;
  }
}

template <Float T>
constexpr T from_bits(Bits<T> bits) {
  if constexpr (std::floating_point<T>) {
    return std::bit_cast<T>(bits);
  } else {
    return T{bits};
  }
}

template <Float T>
constexpr Bits<T> sign_bit(T x) {
  return to_bits(x) & Format<T>::kSign;
}

template <Float T>
constexpr Bits<T> magnitude_bits(T x) {
  return to_bits(x) & Format<T>::kMagnitude;
}

// The exponent field less its bias.
template <Float T>
constexpr s32 exponent_of(T x) {
  return static_cast<s32>(magnitude_bits(x) >> Format<T>::kFractionBits) - Format<T>::kBias;
}

template <Float T>
constexpr bool is_negative(T x) {
  return sign_bit(x) != 0;
}

template <Float T>
constexpr bool is_zero(T x) {
  return magnitude_bits(x) == 0;
}

template <Float T>
constexpr bool is_finite(T x) {
  return magnitude_bits(x) <= Format<T>::kMaxFinite;
}

template <Float T>
constexpr bool is_nan(T x) {
  if constexpr (std::floating_point<T>) {
    return __builtin_isnan(x);
  } else if constexpr (Format<T>::kHasInfinity) {
    return magnitude_bits(x) > Format<T>::kInfinity;
  } else {
    return !is_finite(x);
  }
}

// Zero or subnormal.
template <Float T>
constexpr bool is_tiny(T x) {
  return magnitude_bits(x) < Format<T>::kMinNormal;
}

// The NaN that an operation makes up: 7fffffff and its like, but fff8000000000000 for double.
template <Float T>
constexpr T default_nan() {
  using F = Format<T>;
  return from_bits<T>(std::same_as<T, double> ? F::kSign | F::kInfinity | F::kQuiet
                                              : F::kMagnitude);
}

template <Float T>
constexpr T quieted(T nan) {
  return from_bits<T>(to_bits(nan) | Format<T>::kQuiet);
}

// These three touch only the sign bit, even of a NaN, as an operand modifier does.
template <Float T>
constexpr T flip_sign(T x) {
  return from_bits<T>(to_bits(x) ^ Format<T>::kSign);
}

template <Float T>
constexpr T clear_sign(T x) {
  return from_bits<T>(magnitude_bits(x));
}

template <Float T>
constexpr T copy_sign(T magnitude, T sign) {
  return from_bits<T>(magnitude_bits(magnitude) | sign_bit(sign));
}

// A subnormal becomes the zero of its sign.
template <Float T>
constexpr T flush_to_zero(T x) {
  return from_bits<T>(is_tiny(x) ? sign_bit(x) : to_bits(x));
}

}  // namespace margay::numerics
