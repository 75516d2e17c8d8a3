#include "numerics/mufu.h"

#include <cmath>
#include <numbers>

#include "numerics/convert.h"

// Not yet bit-exact: these are the true functions, rounded.
namespace margay::numerics::mufu {
namespace {

double in(float x) { return flush_to_zero(x); }
float out(double y) { return flush_to_zero(narrow<float>(y, Rounding::NearestEven)); }
double in(u32 high) { return flush_to_zero(from_bits<double>(u64{high} << 32)); }
u32 high_word(double y) { return is_nan(y) ? 0x7fffffff : to_bits(flush_to_zero(y)) >> 32; }

}  // namespace

float rcp(float x) { return out(1 / in(x)); }
float rsq(float x) { return out(1 / std::sqrt(in(x))); }
float sqrt(float x) { return out(std::sqrt(in(x))); }
float ex2(float x) { return out(std::exp2(in(x))); }
float lg2(float x) { return out(std::log2(in(x))); }
float sin(float turns) { return out(std::sin(2 * std::numbers::pi * in(turns))); }
float cos(float turns) { return out(std::cos(2 * std::numbers::pi * in(turns))); }
float tanh(float x) { return out(std::tanh(in(x))); }
u32 rcp64h(u32 high) { return high_word(1 / in(high)); }
u32 rsq64h(u32 high) { return high_word(1 / std::sqrt(in(high))); }
Half ex2(Half x) { return convert<Half>(ex2(to_host(x)), Rounding::Zero); }
Half tanh(Half x) { return convert<Half>(tanh(to_host(x)), Rounding::Zero); }
BFloat16 ex2(BFloat16 x) { return convert<BFloat16>(ex2(to_host(x)), Rounding::Zero); }
BFloat16 tanh(BFloat16 x) { return convert<BFloat16>(tanh(to_host(x)), Rounding::Zero); }

}  // namespace margay::numerics::mufu
