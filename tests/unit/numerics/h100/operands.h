#pragma once

// The inputs that instructions are tried on. The recordings depend on every bit of them.

#include <array>
#include <span>
#include <vector>

#include "numerics/format.h"

namespace margay::numerics::h100 {

// An integer has no fraction bits.
struct Type {
  int bits;
  int fraction_bits;
};

template <class T>
constexpr Type kType{8 * sizeof(T), 0};
template <Float T>
constexpr Type kType<T>{8 * sizeof(T), Format<T>::kFractionBits};

using Operands = std::array<u64, 3>;

// A fixed scrambling, one to one.
constexpr u64 mix(u64 x) {
  for (int round = 0; round < 2; ++round) x = (x ^ (x >> 32)) * 0xd6e8feb86659fd93;
  return x ^ (x >> 32);
}

constexpr u64 low_bits(int count) { return count == 0 ? 0 : ~u64{0} >> (64 - count); }

// A value that leans towards ties, carries and the ends of each format's range.
u64 awkward_value(Type type, u64 seed);

// Every combination of edge values, then awkward ones. One small operand takes all its values.
std::vector<Operands> test_cases(std::span<const Type> types);

// Case `index` of a sweep, in which the top 32 bits of the first operand take every value once.
// The order is scattered, so that any stretch of a sweep is a fair sample of it.
constexpr Operands sweep_case(Type first, u32 index) {
  const u64 word = index * 0x9e3779b1U;
  const u64 noise = mix(index) >> 32;
  return {first.bits == 64 ? word << 32 | noise : word, noise, 0};
}

}  // namespace margay::numerics::h100
