// Rounding against MPFR. Which NaN comes out is the hardware test's business.

#include <gtest/gtest.h>
#include <rapidcheck/gtest.h>

#include <cstdint>  // MPFR declares its intmax_t functions only after this.

#include <mpfr.h>

#include "h100/operands.h"
#include "numerics/arithmetic.h"

namespace margay::numerics {
namespace {

class Real {
 public:
  template <class T>
  explicit Real(T x, mpfr_prec_t precision = 64) {
    mpfr_init2(value_, precision);
    if constexpr (Float<T>) {
      mpfr_set_d(value_, to_host(x), MPFR_RNDN);
    } else if constexpr (std::is_signed_v<T>) {
      mpfr_set_sj(value_, x, MPFR_RNDN);
    } else {
      mpfr_set_uj(value_, x, MPFR_RNDN);
    }
  }
  Real(const Real&) = delete;
  Real& operator=(const Real&) = delete;
  ~Real() { mpfr_clear(value_); }

  operator mpfr_ptr() { return value_; }

 private:
  mpfr_t value_;
};

struct Mode {
  Rounding ours;
  mpfr_rnd_t theirs;
};
constexpr std::array<Mode, 4> kModes{{{Rounding::NearestEven, MPFR_RNDN},
                                      {Rounding::Zero, MPFR_RNDZ},
                                      {Rounding::Down, MPFR_RNDD},
                                      {Rounding::Up, MPFR_RNDU}}};

// What an MPFR function gives with T's precision and range.
template <Float T, class Function, class... Operands>
double oracle(Mode mode, Function function, Operands... operands) {
  using F = Format<T>;
  Real result(0, F::kFractionBits + 1);
  const int direction = function(result, Real(operands)..., mode.theirs);
  const mpfr_exp_t lowest = mpfr_get_emin();
  const mpfr_exp_t highest = mpfr_get_emax();
  mpfr_set_emin(F::kMinExponent - F::kFractionBits + 1);
  mpfr_set_emax(F::kBias + 1);
  mpfr_subnormalize(result, mpfr_check_range(result, direction, mode.theirs), mode.theirs);
  mpfr_set_emin(lowest);
  mpfr_set_emax(highest);
  return mpfr_get_d(result, MPFR_RNDN);
}

template <Float T, class Function, class... Operands>
void check(T ours, Mode mode, Function function, Operands... operands) {
  const double expected = oracle<T>(mode, function, operands...);
  RC_ASSERT(is_nan(ours) == is_nan(expected));
  if (!is_nan(ours)) RC_ASSERT(to_bits(double{to_host(ours)}) == to_bits(expected));
}

template <class T>
T awkward(u64 seed) {
  const u64 bits = h100::awkward_value(h100::kType<T>, seed);
  if constexpr (Float<T>) {
    return from_bits<T>(bits);
  } else {
    return static_cast<T>(bits);
  }
}

// Tries many cases for each of RapidCheck's, which are slow to make.
void for_many(std::initializer_list<void (*)(u64 seed, Mode mode)> properties) {
  const u64 first = *rc::gen::noShrink(rc::gen::resize(100, rc::gen::arbitrary<u64>()));
  for (const auto property : properties) {
    for (u64 i = 0; i < 400; ++i) property(first + 3 * i, kModes[i % kModes.size()]);
  }
}

template <Float T>
void sums_and_products(u64 seed, Mode mode) {
  const T a = awkward<T>(seed);
  const T b = awkward<T>(seed + 1);
  check(add(a, b, mode.ours), mode, mpfr_add, a, b);
  check(sub(a, b, mode.ours), mode, mpfr_sub, a, b);
  check(sub(a, a, mode.ours), mode, mpfr_sub, a, a);
  check(mul(a, b, mode.ours), mode, mpfr_mul, a, b);
  for (const T c : {awkward<T>(seed + 2), flip_sign(mul(a, b))}) {
    check(fma(a, b, c, mode.ours), mode, mpfr_fma, a, b, c);
  }
}

template <Float T>
void quotients_and_roots(u64 seed, Mode mode) {
  const T a = awkward<T>(seed);
  const T b = awkward<T>(seed + 1);
  for (const T dividend : {a, a * b})
    check(div(dividend, b, mode.ours), mode, mpfr_div, dividend, b);
  for (const T square : {a, a * a}) check(sqrt(square, mode.ours), mode, mpfr_sqrt, square);
}

template <Float T>
void conversions_to(u64 seed, Mode mode) {
  const auto from = [&](auto... values) {
    (check(convert<T>(values, mode.ours), mode, mpfr_set, values), ...);
  };
  from(awkward<double>(seed), awkward<float>(seed), awkward<Half>(seed), awkward<BFloat16>(seed));
  from(awkward<s32>(seed), awkward<u32>(seed), awkward<s64>(seed), awkward<u64>(seed));
}

template <Float T>
void whole_numbers(u64 seed, Mode mode) {
  const T x = awkward<T>(seed);
  check(round_to_integral(x, mode.ours), mode, mpfr_rint, x);
  if (is_nan(x)) return;
  const s64 saturated = mpfr_get_sj(Real(x), mode.theirs);
  RC_ASSERT(convert<s64>(x, mode.ours) == saturated);
  RC_ASSERT(convert<u64>(x, mode.ours) == mpfr_get_uj(Real(x), mode.theirs));
  RC_ASSERT(convert<s32>(x, mode.ours) == std::clamp<s64>(saturated, INT32_MIN, INT32_MAX));
  RC_ASSERT(convert<u8>(x, mode.ours) == std::clamp<s64>(saturated, 0, UINT8_MAX));
}

RC_GTEST_PROP(Rounding, SumsAndProducts, ()) {
  for_many({sums_and_products<double>, sums_and_products<float>, sums_and_products<Half>,
            sums_and_products<BFloat16>});
}

RC_GTEST_PROP(Rounding, QuotientsAndRoots, ()) {
  for_many({quotients_and_roots<double>, quotients_and_roots<float>});
}

RC_GTEST_PROP(Rounding, Conversions, ()) {
  for_many({conversions_to<double>, conversions_to<float>, conversions_to<Half>,
            conversions_to<BFloat16>});
}

RC_GTEST_PROP(Rounding, WholeNumbers, ()) {
  for_many(
      {whole_numbers<double>, whole_numbers<float>, whole_numbers<Half>, whole_numbers<BFloat16>});
}

}  // namespace
}  // namespace margay::numerics
