#pragma once

#include <optional>

#include "machine/thread.h"

namespace margay::debug {

// Names a thread of a launch. Unlike a machine::Thread, it stays good while the grid runs.
struct ThreadId {
  u64 block = 0;   // In the grid.
  u32 thread = 0;  // In the block.

  u32 warp() const { return thread / machine::kWarpSize; }
  u32 lane() const { return thread % machine::kWarpSize; }
  bool operator==(const ThreadId&) const = default;
};

inline ThreadId id_of(const machine::Thread& thread) {
  return {thread.block.index, thread.index()};
}

inline machine::Thread thread_at(const machine::Site& site, u32 lane) {
  return {site.grid, site.block, site.warp, lane};
}

inline ThreadId first_thread(const machine::Site& site, machine::LaneMask lanes) {
  return id_of(thread_at(site, machine::first_lane(lanes)));
}

inline bool holds(const machine::Site& site, ThreadId id) {
  return site.block.index == id.block && site.warp.index == id.warp() &&
         (site.lanes & machine::lane_bit(id.lane())) != 0;
}

// Nothing unless the thread's block is resident and the thread has yet to exit.
inline std::optional<machine::Thread> find_live(machine::Grid& grid, ThreadId id) {
  machine::Block* block = grid.resident_block(id.block);
  if (!block || id.warp() >= block->warps.size()) return std::nullopt;
  machine::Warp& warp = block->warps[id.warp()];
  if ((warp.live & machine::lane_bit(id.lane())) == 0) return std::nullopt;
  return machine::Thread{grid, *block, warp, id.lane()};
}

}  // namespace margay::debug
