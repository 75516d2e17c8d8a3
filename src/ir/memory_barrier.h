#pragma once

#include "support/integers.h"

// The bits of an mbarrier. Machine code reads and writes them itself, so they are hardware's.
namespace margay::ir {

// Holds a count negated, so that it rises to zero.
struct BarrierField {
  u32 position;
  u32 width;

  constexpr u32 most() const { return (1U << width) - 1; }
  constexpr u32 in(u64 bits) const { return (0 - (bits >> position)) & most(); }
  constexpr u64 with(u64 bits, u32 count) const {
    return (bits & ~(u64{most()} << position)) | u64{(0 - count) & most()} << position;
  }
};

inline constexpr u64 kBarrierPhase = u64{1} << 63;

// From sm_90, and for PTX.
inline constexpr BarrierField kArrivalsInAPhase{1, 20};
inline constexpr BarrierField kAwaitedBytes{21, 21};
inline constexpr BarrierField kAwaitedArrivals{43, 20};

// Before sm_90.
inline constexpr BarrierField kArrivalsInAPhaseOnSm80{0, 30};
inline constexpr BarrierField kAwaitedArrivalsOnSm80{32, 31};

}  // namespace margay::ir
