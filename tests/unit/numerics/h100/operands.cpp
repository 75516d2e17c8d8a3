#include "h100/operands.h"

#include <algorithm>

namespace margay::numerics::h100 {
namespace {

constexpr u64 kAwkwardCases = 1 << 16;

u64 sign_of(Type type) { return u64{1} << (type.bits - 1); }
u64 bias_of(Type type) { return low_bits(type.bits - type.fraction_bits - 2); }

std::vector<u64> edge_values(Type type) {
  const u64 sign = sign_of(type);
  std::vector<u64> values{0, 1, sign - 1};
  if (type.fraction_bits != 0) {
    const u64 unit = u64{1} << type.fraction_bits;
    const u64 one = bias_of(type) * unit;
    const u64 infinity = sign - unit;
    const u64 quiet_nan = infinity + unit / 2;
    values.insert(values.end(), {unit / 2, unit - 1, unit, unit + 1, 2 * unit - 1});
    values.insert(values.end(), {one - unit, one - 2, one - 1, one, one + 1, one + unit / 2});
    values.insert(values.end(), {one + unit, infinity - 2 * unit, infinity - 1, infinity});
    values.insert(values.end(), {infinity + 1, infinity + unit / 4 + 2, quiet_nan, quiet_nan + 5});
  }
  for (std::size_t i = 0, count = values.size(); i < count; ++i) values.push_back(values[i] | sign);
  return values;
}

// Random bits, often with runs of zeros or ones at either end.
u64 awkward_bits(int width, u64 seed) {
  u64 bits = mix(seed);
  const u64 choice = mix(bits);
  const u64 tail = low_bits(static_cast<int>((choice >> 8) % (width + 1)));
  const u64 head = ~low_bits(static_cast<int>((choice >> 32) % (width + 1)));
  if ((choice & 1) != 0) bits = (choice & 2) != 0 ? bits | tail : bits & ~tail;
  if ((choice & 4) != 0) bits = (choice & 8) != 0 ? bits | head : bits & ~head;
  return bits & low_bits(width);
}

// Around 1, the limits of the integer types, and where float and the type itself run out.
u64 awkward_exponent(Type type, u64 seed) {
  const u64 bias = bias_of(type);
  const u64 choice = mix(seed);
  const u64 noise = choice >> 8;
  const std::array<u64, 8> exponents{noise,
                                     bias - 2 + noise % 5,
                                     bias - 26 + noise % 44,
                                     bias + noise % 66,
                                     bias - 128 + noise % 4,
                                     bias - 152 + noise % 28,
                                     bias + 126 + noise % 3,
                                     noise % 8 - 4};
  return exponents[choice % 8] & (2 * bias + 1);
}

std::vector<Operands> edge_cases(std::span<const Type> types) {
  std::vector<Operands> cases(1);
  for (std::size_t position = 0; position < types.size(); ++position) {
    std::vector<Operands> longer;
    for (const u64 value : edge_values(types[position])) {
      for (Operands operands : cases) {
        operands[position] = value;
        longer.push_back(operands);
      }
    }
    cases = std::move(longer);
  }
  return cases;
}

}  // namespace

u64 awkward_value(Type type, u64 seed) {
  seed = mix(seed + 1);
  if (type.fraction_bits == 0) return awkward_bits(type.bits, seed);
  return (seed & sign_of(type)) | awkward_exponent(type, seed + 1) << type.fraction_bits |
         awkward_bits(type.fraction_bits, seed + 2);
}

std::vector<Operands> test_cases(std::span<const Type> types) {
  std::vector<Operands> cases;
  if (types.size() == 1 && types[0].bits <= 16) {
    for (u64 value = 0; value <= low_bits(types[0].bits); ++value) cases.push_back({value});
    return cases;
  }
  cases = edge_cases(types);
  for (u64 seed = 0; seed < kAwkwardCases * types.size();) {
    std::ranges::transform(types, cases.emplace_back().begin(),
                           [&](Type type) { return awkward_value(type, seed++); });
  }
  return cases;
}

}  // namespace margay::numerics::h100
