#pragma once

#include <algorithm>
#include <tuple>
#include <vector>

#include "machine/code.h"
#include "machine/lanes.h"

namespace margay::machine {

// One call, made by some lanes together. Calls by other lanes may use the same rows and local
// addresses, since each lane has its own column of both.
struct alignas(kCacheLine) Frame {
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
struct alignas(kCacheLine) Path {
  enum class State : u8 { Ready, AtCollective, AtBarrier };

  LaneMask lanes = 0;
  u32 frame = 0;
  u32 instruction = 0;
  u32 rank = 0;  // Lower ranks run first, which brings lanes back together; see ranking.h.
  State state = State::Ready;
  u8 barrier = 0;
  u64 yielded_at = 0;        // Nonzero while it gives way to the other paths.
  bool keeps_place = false;  // It gives way only to other warps; see Warp::give_way.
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

// Asynchronous work that has been issued, and has yet to take effect.
struct Pending {
  enum class Kind : u8 {
    Copy,
    EndOfGroup,
    CountedCopy,  // Its bytes are counted by `barrier`.
    Arrival,      // At `barrier`, after its lane's earlier small copies.
  };

  Kind kind;
  ir::CopyKind copies = ir::CopyKind::Small;
  LaneMask lanes = 0;  // Whose it is. None, once it is done.

  u64 to = 0;  // Generic addresses.
  u64 from = 0;
  u32 unit = 0;  // These three are as in ir::StartCopy.
  u32 bytes = 0;
  u32 given = 0;

  u32 barrier = 0;  // A shared address.
  u32 arrivals = 0;
  s32 expected_bytes = 0;
};

// Plain, copyable data. Between runs it is exact: every live lane is on one path.
struct alignas(kCacheLine) Warp {
  u32 index = 0;  // In its block.
  LaneMask live = 0;
  LaneMask announced = 0;     // The Monitor has been asked about these lanes' next instruction.
  u16 arrived = 0;            // The barriers that count this warp and have yet to release it.
  u32 long_turns = 0;         // In a row, that ended only because their time was up.
  bool wants_switch = false;  // At the next ir::Yield.
  u64 clock = 0;              // Instructions executed.

  PollDetector polls;

  std::vector<Path> paths;
  std::vector<Frame> frames;
  std::vector<Row> registers;
  std::vector<Row> local;        // Word n of a lane's local memory is local[n][lane].
  std::vector<Pending> pending;  // Oldest first. It outlasts the lanes that issued it.

  const Path* path_of(u32 lane) const;  // Null if the lane is not live.
  Pc pc_of(const Path& path) const { return {frames[path.frame].code, path.instruction}; }

  // The path that runs next; null if every lane waits or has exited.
  const Path* next_path() const;

  // Adds ready lanes, which join any that already stand there.
  void park(const Path& path);

  // The same for lanes that have completed the instruction at which `path` stands.
  void park_after(const Path& path);

  // Has a path that seems to be waiting let others run. Where the code says when its paths may
  // switch, that is other warps at once and the warp's other paths from its next ir::Yield.
  void give_way(Path& path);

  // Removes a path, whose place the last one takes.
  Path take(size_t path);

  void make_room_for(const Frame& frame);
  const Row& row(const Frame& frame, ir::Row name) const;
  Row& register_row(const Frame& frame, ir::Row name);
};

// These are inline because they run at every barrier, call and divergent branch.

inline const Path* Warp::next_path() const {
  if (paths.size() == 1) return paths[0].state == Path::State::Ready ? paths.data() : nullptr;

  // A call finishes before the lanes that did not make it go on.
  const auto priority = [&](const Path& path) {
    return std::tuple(path.keeps_place ? 0 : path.yielded_at, ~frames[path.frame].depth, path.rank,
                      path.frame);
  };
  const Path* next = nullptr;
  for (const Path& path : paths) {
    if (path.state != Path::State::Ready) continue;
    if (next == nullptr || priority(path) < priority(*next)) next = &path;
  }
  return next;
}

inline void Warp::park(const Path& path) {
  for (Path& other : paths) {
    if (other.instruction == path.instruction && other.frame == path.frame &&
        other.state == Path::State::Ready) {
      other.lanes |= path.lanes;
      other.rank = std::max(other.rank, path.rank);
      other.yielded_at = path.yielded_at;
      other.keeps_place = path.keeps_place;
      return;
    }
  }
  paths.emplace_back() = path;
}

inline void Warp::park_after(const Path& path) {
  const u32 next = path.instruction + 1;
  park({path.lanes, path.frame, next,
        frames[path.frame].code->ranking().rank_of_edge(path.instruction, next)});
}

inline Path Warp::take(size_t path) {
  const Path taken = paths[path];
  if (path + 1 != paths.size()) paths[path] = paths.back();
  paths.pop_back();
  return taken;
}

inline const Row& Warp::row(const Frame& frame, ir::Row name) const {
  return name.bank == ir::Row::Bank::Constants ? frame.code->constants()[name.index]
                                               : registers[frame.first_row + name.index];
}

inline Row& Warp::register_row(const Frame& frame, ir::Row name) {
  const bool wanted = name.bank == ir::Row::Bank::Registers;
  return registers[frame.first_row + (wanted ? name.index : frame.code->rows() - 1)];
}

}  // namespace margay::machine
