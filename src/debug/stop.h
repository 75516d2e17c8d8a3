#pragma once

#include <variant>
#include <vector>

#include "debug/breakpoints.h"
#include "debug/watchpoints.h"
#include "report/finding.h"

namespace margay::debug {

// The focus is the launch's first thread, and nothing has run.
struct Launched {};

struct Stepped {};

// The focus is the thread that hit them. A step that comes to a breakpoint ends with this.
struct HitBreakpoints {
  std::vector<BreakpointId> ids;
};

// One instruction's hits. The focus is the thread of the first, and has run that instruction.
struct HitWatchpoints {
  std::vector<WatchHit> hits;
};

// The focus stands at the instruction that failed. However it is resumed, the launch is over.
struct Faulted {
  const report::Finding* finding;
};

struct Interrupted {};

// The thread that was being stepped is gone, and the focus is the thread that runs next.
struct FocusExited {
  ThreadId exited;
};

// The launch ended during a step, so there is no focus. Another step stops at the next launch.
struct KernelEnded {};

// A step follows one thread, and stops at no other's breakpoint. It owns up to them instead.
struct PassedBreakpoint {
  BreakpointId id;
  u64 hits;  // Warps, or threads if the breakpoint is per thread.
  ThreadId first;
};

struct Stop {
  using Reason = std::variant<Launched, Stepped, HitBreakpoints, HitWatchpoints, Faulted,
                              Interrupted, FocusExited, KernelEnded>;

  Reason reason;
  bool focus_changed = false;
  std::vector<PassedBreakpoint> passed;
};

}  // namespace margay::debug
