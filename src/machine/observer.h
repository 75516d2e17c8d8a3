#pragma once

#include <array>

#include "machine/block.h"

namespace margay::machine {

class Grid;

// Lanes of one warp at one instruction.
struct Site {
  Grid& grid;
  Block& block;
  Warp& warp;
  u32 frame;  // Indexes warp.frames.
  u32 instruction;
  LaneMask lanes;

  Pc pc() const { return {warp.frames[frame].code, instruction}; }
};

enum class AccessKind : u8 { Read, Write, Atomic };

// An access that has passed its bounds checks. Those of an asynchronous copy are seen piece by
// piece, at the wait that makes it take effect.
struct Access {
  AccessKind kind;
  u32 bytes;
  ir::Ordering ordering;
  std::array<u64, kWarpSize> addresses;  // Generic, so ir::space_of names each one's space.
  LaneMask lanes = 0;                    // Those that have an address.
};

// Watches a grid from outside. With none attached the machine pays nothing.
class Observer {
 public:
  virtual ~Observer() = default;

  // False keeps the grid on one thread.
  virtual bool is_thread_safe() const { return false; }
  virtual bool wants_accesses() const { return false; }
  virtual bool wants_instructions() const { return false; }

  virtual void block_started(const Grid& /*grid*/, const Block& /*block*/) {}
  virtual void block_finished(const Grid& /*grid*/, const Block& /*block*/) {}
  virtual void before_access(const Site& /*site*/, const Access& /*access*/) {}
  virtual void after_access(const Site& /*site*/, const Access& /*access*/) {}
  virtual void fenced(const Site& /*site*/, ir::Ordering /*ordering*/) {}
  virtual void barrier_released(const Grid& /*grid*/, const Block& /*block*/, u32 /*id*/) {}

  // The site holds the lanes that were here, and `executed` those whose guard held. Lanes that
  // have to wait at a collective or barrier are reported on arrival, before they have results.
  virtual void executing(const Site& /*site*/, LaneMask /*executed*/) {}
  virtual void executed(const Site& /*site*/, LaneMask /*executed*/) {}
};

// Decides where a grid stops. A grid with a monitor runs on the calling thread alone.
class Monitor {
 public:
  virtual ~Monitor() = default;

  // Asked before lanes run a marked instruction (Code::mark), or any instruction while
  // `asks_everywhere` is set. The site holds only lanes not yet asked about this visit, so a
  // grid that is resumed moves on. The warp's state is exact during the call.
  virtual bool stops_before(const Site& site) = 0;

  // Asked between turns, every few thousand instructions.
  virtual bool interrupts() { return false; }

  // May be changed at any time by the monitor or by an observer.
  bool asks_everywhere = false;
  bool stops_after_instruction = false;  // For watchpoints. The grid clears it as it stops.
};

}  // namespace margay::machine
