#pragma once

#include <array>
#include <vector>

#include "machine/warp.h"
#include "support/dim3.h"

namespace margay::machine {

struct BarrierState {
  u32 expected = 0;  // Threads; zero for the whole block.
  u32 arrived_warps = 0;
  u32 waiting_warps = 0;
  u32 voters = 0;
  u32 votes = 0;
};

// A resident block. Plain, copyable data.
struct alignas(kCacheLine) Block {
  u64 index = 0;  // In the grid.
  Dim3 position;
  u32 sm = 0;

  std::vector<Warp> warps;
  u32 live_warps = 0;
  std::vector<std::byte> shared;  // From shared address zero.
  std::array<BarrierState, 16> barriers;
  u16 barriers_in_use = 0;  // Those that some lane has reached since they last released.

  u32 turn = 0;        // The warp that is running.
  s64 turn_left = 0;   // The instructions left in that turn.
  u32 idle_turns = 0;  // In a row, by warps that were waiting or polling.
  u64 clock = 0;       // Instructions that its warps have executed.
};

}  // namespace margay::machine
