#include "numerics/directed.h"

#include <cmath>
#include <utility>

namespace margay::numerics::directed {
namespace {

// magnitude * 2^scale.
struct Exact {
  bool negative;
  u128 magnitude;
  int scale;
};

constexpr int kFractionBits = Format<double>::kFractionBits;

// Neither zero, infinite nor NaN. With any of those as an operand the host's result is exact.
bool is_ordinary(double x) { return is_finite(x) && !is_zero(x); }

// An ordinary value, with a magnitude of exactly 53 bits.
Exact exact(double x) {
  const auto [negative, exponent, significand] = unpack(x);
  const u64 magnitude = significand >> (Unrounded<u64>::kPoint - kFractionBits);
  const int missing = kFractionBits + 1 - static_cast<int>(std::bit_width(magnitude));
  return {negative, magnitude << missing, static_cast<int>(exponent) - kFractionBits - missing};
}

Exact shifted_left(Exact x, int count) {
  return {x.negative, x.magnitude << count, x.scale - count};
}

u128 sticky(u128 kept, bool inexact) { return kept | (inexact ? 1 : 0); }

double rounded(Exact x, Rounding rounding) {
  return round_to<double>(normalize(x.negative, x.magnitude, x.scale), rounding);
}

double cancelled(Rounding rounding) { return rounding == Rounding::Down ? -0.0 : 0.0; }

// Both magnitudes reach to about bit 125 and end in zeros, so one loses bits only when it is too
// small to cancel much of the other.
double sum(Exact x, Exact y, Rounding rounding) {
  if (x.scale < y.scale) std::swap(x, y);
  const int gap = std::min(x.scale - y.scale, 127);
  const u128 kept = y.magnitude >> gap;
  y = {y.negative, sticky(kept, kept << gap != y.magnitude), x.scale};
  if (x.magnitude < y.magnitude) std::swap(x, y);
  x.magnitude = x.negative == y.negative ? x.magnitude + y.magnitude : x.magnitude - y.magnitude;
  return x.magnitude == 0 ? cancelled(rounding) : rounded(x, rounding);
}

}  // namespace

double fma(double a, double b, double c, Rounding rounding) {
  if (!is_ordinary(a) || !is_ordinary(b)) {
    const double product = a * b;
    const bool cancels = is_zero(product) && is_zero(c) && is_negative(product) != is_negative(c);
    return cancels ? cancelled(rounding) : product + c;
  }
  if (!is_finite(c)) return c;
  const Exact x = exact(a);
  const Exact y = exact(b);
  const Exact product{x.negative != y.negative, x.magnitude * y.magnitude, x.scale + y.scale};
  if (is_zero(c)) return rounded(product, rounding);
  return sum(shifted_left(product, 20), shifted_left(exact(c), 20 + kFractionBits), rounding);
}

double div(double a, double b, Rounding rounding) {
  if (!is_ordinary(a) || !is_ordinary(b)) return a / b;
  const Exact x = shifted_left(exact(a), 63);
  const Exact y = exact(b);
  const u128 quotient = x.magnitude / y.magnitude;
  const bool inexact = quotient * y.magnitude != x.magnitude;
  return rounded({x.negative != y.negative, sticky(quotient, inexact), x.scale - y.scale},
                 rounding);
}

double sqrt(double a, Rounding rounding) {
  if (!is_ordinary(a) || is_negative(a)) return std::sqrt(a);
  Exact x = exact(a);
  x = shifted_left(x, 58 + (x.scale & 1));
  // The host's root is good to 53 of the 56 bits.
  auto root = static_cast<u128>(std::sqrt(static_cast<double>(x.magnitude))) + 8;
  while (root * root > x.magnitude) --root;
  return rounded({false, sticky(root, root * root != x.magnitude), x.scale / 2}, rounding);
}

}  // namespace margay::numerics::directed
