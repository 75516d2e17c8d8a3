#pragma once

#include "support/integers.h"

namespace margay {

// The shape of a grid or block, or a position in one.
struct Dim3 {
  u32 x = 0;
  u32 y = 0;
  u32 z = 0;

  constexpr u64 volume() const { return u64{x} * y * z; }

  // Positions are numbered with x varying fastest.
  constexpr Dim3 position(u64 index) const {
    return {static_cast<u32>(index % x), static_cast<u32>(index / x % y),
            static_cast<u32>(index / x / y)};
  }
  constexpr u64 index_of(Dim3 at) const { return (u64{at.z} * y + at.y) * x + at.x; }
  constexpr bool contains(Dim3 at) const { return at.x < x && at.y < y && at.z < z; }

  bool operator==(const Dim3&) const = default;
};

}  // namespace margay
