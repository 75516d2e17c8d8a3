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

// Recognises a warp that keeps reading the same value while it waits for someone else.
struct PollDetector {
  struct Reading {
    u64 fingerprint = 0;
    u32 repeats = 0;
  };

  void note(Pc pc, u64 address, u64 value);

  std::array<Reading, 8> recent;
  u32 oldest = 0;
  Pc polling;  // Set from the read that gave it away until the warp yields.
};

// Plain, copyable data. Between runs it is exact: every live lane is on one path.
struct Warp {
  u32 index = 0;  // In its block.
  LaneMask live = 0;
  LaneMask announced = 0;  // The Monitor has been asked about these lanes' next instruction.
  u16 arrived = 0;         // The barriers that count this warp and have yet to release it.
  u32 long_turns = 0;      // In a row, that ended only because their time was up.
  u64 clock = 0;           // Instructions executed.

  PollDetector polls;

  std::vector<Path> paths;
  std::vector<Frame> frames;
  std::vector<Row> registers;
  std::vector<Row> local;  // Word n of a lane's local memory is local[n][lane].

  const Path* path_of(u32 lane) const;  // Null if the lane is not live.
  Pc pc_of(const Path& path) const { return {frames[path.frame].code, path.instruction}; }

  // The path that runs next; null if every lane waits or has exited.
  const Path* next_path() const;

  // Adds ready lanes, which join any that already stand there.
  void park(const Path& path);

  // The same for lanes that have completed the instruction at which `path` stands.
  void park_after(const Path& path);

  // Removes a path, whose place the last one takes.
  Path take(size_t path);

  void make_room_for(const Frame& frame);
  const Row& row(const Frame& frame, ir::Row name) const;
  Row& register_row(const Frame& frame, ir::Row name);
};

}  // namespace margay::machine
