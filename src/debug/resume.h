#pragma once

#include <functional>

#include "machine/thread.h"

namespace margay::debug {

// How to go on from a stop. In every case the focus's warp runs first, and others only while it
// must wait or once it has exited.
struct Resume {
  enum class Kind : u8 { Continue, Step, Detach };

  // Until any thread hits something.
  static Resume run() { return {Kind::Continue}; }

  // No more stops, not even at faults.
  static Resume detach() { return {Kind::Detach}; }

  // The steps. Each ends early at a breakpoint that the focus hits, or at anyone's watchpoint.
  static Resume step(u64 instructions = 1);

  // Until the focus is outside [begin, end) of its function, or in another call.
  static Resume step_range(const machine::Thread& focus, u32 begin, u32 end);

  // Until it is on another source line, running through any calls that it makes.
  static Resume step_line(const machine::Thread& focus);

  // Until its function returns.
  static Resume step_out(const machine::Thread& focus);

  // Until it hits a breakpoint.
  static Resume follow();

  Kind kind;

  // For a step. Asked each time that the focus has run an instruction and is about to run another.
  std::function<bool(const machine::Thread&)> has_arrived;
};

}  // namespace margay::debug
