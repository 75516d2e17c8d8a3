#pragma once

#include <vector>

#include "machine/code.h"
#include "machine/lanes.h"

namespace margay::machine {

// One call, made by some lanes together. Calls by other lanes may use the same rows and local
// addresses, since each lane has its own column of both.
struct Frame {
  const Code* code = nullptr;
  LaneMask lanes = 0;  // Those that have not returned; the frame is reused when none is left.
  u32 depth = 0;
  u32 caller = 0;  // Indexes Warp::frames.
  u32 call_site = 0;
  u32 first_row = 0;
  u32 local_base = 0;
  u32 local_end = 0;
};

// Lanes that stand at one instruction of one call.
struct Path {
  enum class State : u8 { Ready, AtCollective, AtBarrier };

  LaneMask lanes = 0;
  u32 frame = 0;
  u32 instruction = 0;
  u32 rank = 0;  // Lower ranks run first, which brings lanes back together; see ranking.h.
  State state = State::Ready;
  u8 barrier = 0;
  u64 yielded_at = 0;  // Nonzero while it gives way to the other paths.
};

// Plain, copyable data. Between runs it is exact: every live lane is on one path.
struct Warp {
  u32 index = 0;  // In its block.
  LaneMask live = 0;
  LaneMask announced = 0;  // The Monitor has been asked about these lanes' next instruction.
  u16 arrived = 0;         // The barriers that count this warp and have yet to release it.
  u32 long_turns = 0;      // In a row, by one path while others were ready.
  u64 clock = 0;           // Instructions executed.

  std::vector<Path> paths;
  std::vector<Frame> frames;
  std::vector<Row> registers;
  std::vector<Row> local;  // Word n of a lane's local memory is local[n][lane].

  const Path* path_of(u32 lane) const;  // Null if the lane is not live.
  Pc pc_of(const Path& path) const { return {frames[path.frame].code, path.instruction}; }

  // The path that runs next; null if every lane waits or has exited.
  const Path* next_path() const;

  const Row& row(const Frame& frame, ir::Row name) const;
  Row& register_row(const Frame& frame, ir::Row name);
};

}  // namespace margay::machine
