#pragma once

#include <array>
#include <bit>

#include "ir/operand.h"

namespace margay::machine {

using ir::kWarpSize;

using LaneMask = u32;  // Bit n is lane n.
inline constexpr LaneMask kAllLanes = ~LaneMask{0};

constexpr LaneMask lane_bit(u32 lane) { return LaneMask{1} << lane; }
constexpr u32 first_lane(LaneMask lanes) { return std::countr_zero(lanes); }

// Whatever one worker writes is aligned to this, or the allocator would put it beside another's.
inline constexpr size_t kCacheLine = 64;

// The storage that an ir::Row names.
struct alignas(kCacheLine) Row : std::array<u32, kWarpSize> {};

// for (const u32 lane : EachLane(mask))
class EachLane {
 public:
  explicit constexpr EachLane(LaneMask lanes) : lanes_(lanes) {}
  constexpr EachLane begin() const { return *this; }
  static constexpr EachLane end() { return EachLane(0); }
  constexpr u32 operator*() const { return first_lane(lanes_); }
  constexpr void operator++() { lanes_ &= lanes_ - 1; }
  bool operator==(const EachLane&) const = default;

 private:
  LaneMask lanes_;
};

}  // namespace margay::machine
