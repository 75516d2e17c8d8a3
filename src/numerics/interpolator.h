#pragma once

// The multi-function unit's core: a table of quadratics. The top bits of a position choose a
// segment, and its low 17 bits are the offset within it.

#include <array>

#include "numerics/format.h"

#pragma clang attribute push([[gnu::always_inline]], apply_to = function)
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
  const u32 high = offset >> 10;
  const u32 low = offset % 1024;
  u32 square = 2 * high * high;
#pragma GCC unroll 7
  for (u32 bit = 0; bit < 7; ++bit) square += low >> (8 - bit) & -(high >> bit & 1);
  return square;
}

// The hardware's fixed-point sum, which a double holds exactly.
template <std::size_t Segments>
constexpr double interpolate(const Table<Segments>& table, u32 position) {
  const Segment& segment = table.segments[position >> kOffsetBits];
  const auto offset = static_cast<s32>(position % (1U << kOffsetBits));
  const auto square = static_cast<s32>(truncated_square(offset));
  const double sum = segment.constant * 0x1p15 + segment.slope * static_cast<double>(offset) +
                     segment.curve * (square * 4.0) + table.bias;
  return sum * 0x1p-41;
}

// The same sum truncated to a float, where it is known to lie in [2^exponent, 2^(exponent + 1)].
// The most used functions need no more, and 32-bit lanes take half the instructions.
template <std::size_t Segments>
constexpr float interpolate_in_binade(const Table<Segments>& table, u32 position, s32 exponent) {
  const Segment& segment = table.segments[position >> kOffsetBits];
  const auto offset = static_cast<s32>(position % (1U << kOffsetBits));
  const auto square = static_cast<s32>(truncated_square(offset));
  const s32 low = segment.slope * (offset & 0xff) + segment.curve * square * 4 + table.bias;
  const s32 sum = segment.constant + ((segment.slope * (offset >> 8) + (low >> 8)) >> 7);
  // The leading bit adds one to the exponent field.
  const s32 field = Format<float>::kBias + exponent - 1;
  return from_bits<float>((field << Format<float>::kFractionBits) + (sum >> (3 + exponent)));
}

// The top 24 bits of a value that is zero or within float's normal range.
constexpr float truncate(double value) {
  constexpr int kExcess = Format<double>::kFractionBits - Format<float>::kFractionBits;
  return static_cast<float>(from_bits<double>(to_bits(value) >> kExcess << kExcess));
}

}  // namespace margay::numerics::mufu::detail
#pragma clang attribute pop
