#pragma once

// The multi-function unit's core: a table of quadratics. The top bits of a position choose a
// segment, and its low 17 bits are the offset within it.

#include <array>

#include "numerics/format.h"

namespace margay::numerics::mufu::detail {

constexpr u32 kOffsetBits = 17;

// With the offset as a fraction t, the value is constant / 2^26 + (slope t + curve t^2) / 2^24.
struct Segment {
  s32 constant;
  s32 slope;
  s32 curve;
};

template <std::size_t Segments>
struct Table {
  s32 bias;  // Added to every value, in units of 2^-41.
  std::array<Segment, Segments> segments;
};

// tanh gives each power of two its own run of segments, and ignores the input's lowest bits.
struct Binade {
  u32 first_segment;
  u32 ignored_bits;
};

// About offset^2 / 2^19: the squarer never forms the partial products that weigh less than that.
constexpr u32 truncated_square(u32 offset) {
  u32 square = 0;
#pragma GCC unroll 7
  for (u32 bit = 10; bit < kOffsetBits; ++bit) {
    const u32 products = ((offset & ((1U << bit) - 1)) >> (18 - bit)) + (1U << (2 * bit - 19));
    square += products & -(offset >> bit & 1);
  }
  return square;
}

// The hardware's fixed-point sum, which a double holds exactly.
template <std::size_t Segments>
[[gnu::always_inline]] constexpr double interpolate(const Table<Segments>& table, u32 position) {
  const Segment& segment = table.segments[position >> kOffsetBits];
  const auto offset = static_cast<s32>(position % (1U << kOffsetBits));
  const auto square = static_cast<s32>(truncated_square(offset));
  const double sum = segment.constant * 0x1p15 + segment.slope * static_cast<double>(offset) +
                     segment.curve * (square * 4.0) + table.bias;
  return sum * 0x1p-41;
}

// The top 24 bits of a value that is zero or within float's normal range.
constexpr float truncate(double value) {
  constexpr int kExcess = Format<double>::kFractionBits - Format<float>::kFractionBits;
  return static_cast<float>(from_bits<double>(to_bits(value) >> kExcess << kExcess));
}

}  // namespace margay::numerics::mufu::detail
