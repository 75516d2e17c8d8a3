#pragma once

#include "machine/interpreter/context.h"
#include "machine/region.h"

// From a warp's addresses to bytes. A memory step's first two slots are its base address, and its
// immediate is the offset.
namespace margay::machine {

void prepare_address(StepBuilder& step, const ir::Address& address);

// The quickest way, for lanes whose addresses are `stride` apart: where lane 0's bytes are kept.
// Null unless all 32, active or not, would be in bounds.
template <ir::Space space, u32 bytes, u32 stride>
[[gnu::always_inline]] inline std::byte* line_up(Context& context, const Step& step, bool writes) {
  constexpr u32 kReach = (kWarpSize - 1) * stride;
  const Row& low = context.input(step.slots[0]);
  const u32 first = first_lane(context.lanes);
  const u32 last = std::bit_width(context.lanes) - 1;
  const u32 start = low[first] - first * stride;
  if (low[last] != start + last * stride || start > ~kReach) return nullptr;

  Words amiss = (words_of(low) - kLaneNumbers * stride) ^ start;
  u64 address = start + static_cast<u32>(step.immediate);
  if constexpr (ir::window_of(space) == 0) {
    const Row& high = context.input(step.slots[1]);
    amiss |= words_of(high) ^ high[first];
    address = (u64{high[first]} << 32 | start) + step.immediate;
  }
  if (!all_zero(amiss) && (context.lanes & ~lanes_where(amiss == 0)) != 0) return nullptr;

  const Region region =
      region_at(context.grid, *context.block, *context.warp, context.frame(), space, address);
  const bool allowed = address % bytes == 0 && region.contains(address, kReach + bytes) &&
                       (!writes || region.writable);
  return allowed ? Place{space, address}.in(region, 0) : nullptr;
}

// The quick way, for a warp whose lanes all fall in one region.
struct Spread {
  std::byte* origin;
  Words offsets;  // An inactive lane has those of an active one.
};

// Checks all lanes at once. False if they differ in region or anything is amiss, which leaves the
// access to CheckedAccess. For Local, the offsets are local addresses.
template <ir::Space space, u32 bytes>
[[gnu::always_inline]] inline bool spread_out(Context& context, const Step& step, bool writes,
                                              Spread& spread) {
  const u32 first = first_lane(context.lanes);
  const Row& low_row = context.input(step.slots[0]);
  const auto offset = static_cast<u32>(step.immediate);
  Words low = words_of(low_row);
  Words amiss = 0;
  u64 address = low_row[first] + offset;

  constexpr bool kWide = ir::window_of(space) == 0;
  if constexpr (kWide) {
    const Row& high = context.input(step.slots[1]);
    address = (u64{high[first]} << 32 | low_row[first]) + step.immediate;
    amiss = words_of(high) ^ high[first];
  }
  if (context.lanes != kAllLanes) {
    low = blend(context.lanes, low, low_row[first]);
    amiss = blend(context.lanes, amiss, 0);
  }
  const Region region =
      region_at(context.grid, *context.block, *context.warp, context.frame(), space, address);
  if (!region.contains(address, bytes) || (writes && !region.writable)) return false;

  // How far the other lanes may lie from the first, without leaving the region or its high word.
  u64 below = address - region.begin;
  u64 above = region.size - bytes - below;
  if constexpr (kWide) {
    below = std::min<u64>(below, low_row[first]);
    above = std::min<u64>(above, ~low_row[first]);
  }
  spread.origin = region.bytes + (address - region.begin - below);
  spread.offsets = low - static_cast<u32>(low_row[first] - below);
  const auto last = static_cast<u32>(below + above);
  amiss |= __builtin_elementwise_max(spread.offsets, Words(last)) ^ last;
  if constexpr (bytes > 1) amiss |= (low + offset) & (bytes - 1);
  return all_zero(amiss);
}

// The space that a generic step's first lane points into, if its other lanes may be taken to.
[[gnu::always_inline]] inline ir::Space generic_space(const Context& context, const Step& step) {
  const Row& high = context.input(step.slots[1]);
  const u32 window = high[first_lane(context.lanes)];
  const ir::Space space = ir::space_of(u64{window} << 32);
  const bool agreed =
      space == ir::Space::Global || (context.lanes & ~lanes_where(words_of(high) == window)) == 0;
  return agreed ? space : ir::Space::Generic;
}

// The exact way: lane by lane, with faults and observers. Nothing has been touched if it throws.
class CheckedAccess {
 public:
  CheckedAccess(Context& context, const Step& step, const ir::Address& address, AccessKind kind,
                u32 bytes, ir::Ordering ordering);

  std::byte* bytes(u32 lane) const { return bytes_[lane]; }
  u64 address(u32 lane) const { return access_.addresses[lane]; }
  ir::Space space(u32 lane) const { return ir::space_of(address(lane)); }

  // Tells the observers that the access has been made.
  void finish() const;

 private:
  Context& context_;
  const Step& step_;
  Access access_;
  std::array<std::byte*, kWarpSize> bytes_;
};

// Where one lane's bytes are kept. Null if it may not make the access.
std::byte* locate(Context& context, u32 lane, Place place, AccessKind kind, u32 bytes);

// Why it may not.
Fault explain(Context& context, Place place, AccessKind kind, u32 bytes);

}  // namespace margay::machine
