#pragma once

#include <cstring>

#include "machine/lanes.h"

// A row as a value. Everything here is forced inline, so that it is compiled for the vector
// instructions of the handler that uses it; see targets.h.
namespace margay::machine {

// Never subscript one with a variable: that spills it. Read the Row instead.
using Words = u32 __attribute__((ext_vector_type(kWarpSize)));

inline constexpr Words kLaneNumbers = {0,  1,  2,  3,  4,  5,  6,  7,  8,  9,  10,
                                       11, 12, 13, 14, 15, 16, 17, 18, 19, 20, 21,
                                       22, 23, 24, 25, 26, 27, 28, 29, 30, 31};

[[gnu::always_inline]] inline Words words_at(const void* bytes) {
  Words words;
  std::memcpy(&words, bytes, sizeof words);
  return words;
}

[[gnu::always_inline]] inline Words words_of(const Row& row) { return words_at(&row); }

[[gnu::always_inline]] inline void assign(Row& row, Words words) {
  std::memcpy(&row, &words, sizeof words);
}

// The lanes in which a comparison of Words holds.
[[gnu::always_inline]] inline LaneMask lanes_where(auto comparison) {
  using Bits = bool __attribute__((ext_vector_type(kWarpSize)));
  return __builtin_bit_cast(LaneMask, __builtin_convertvector(comparison, Bits));
}

[[gnu::always_inline]] inline LaneMask true_lanes(const Row& predicate) {
  return lanes_where(words_of(predicate) >> 31 != 0);
}

// `chosen` in the given lanes and `other` in the rest.
[[gnu::always_inline]] inline Words blend(LaneMask lanes, Words chosen, Words other) {
  return (Words(lanes) & Words(1) << kLaneNumbers) != 0 ? chosen : other;
}

[[gnu::always_inline]] inline void assign(Row& row, Words words, LaneMask lanes) {
  if (lanes == kAllLanes) [[likely]] {
    assign(row, words);
  } else {
    assign(row, blend(lanes, words, words_of(row)));
  }
}

[[gnu::always_inline]] inline bool all_zero(Words words) { return __builtin_reduce_or(words) == 0; }

// Stops the compiler from extracting the row's words from vector registers, which is slower than
// reading them back.
[[gnu::always_inline]] inline void keep_in_memory(Row& row) { asm("" : "+m"(row)); }

// Calls visit(value, lanes) for each distinct value that the lanes hold.
void for_each_value(const Row& row, LaneMask lanes, auto visit) {
  while (lanes != 0) {
    const u32 value = row[first_lane(lanes)];
    const LaneMask holders = lanes & lanes_where(words_of(row) == value);
    lanes &= ~holders;
    visit(value, holders);
  }
}

}  // namespace margay::machine
