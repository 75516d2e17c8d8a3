#pragma once

#include <functional>
#include <map>
#include <vector>

#include "debug/location.h"
#include "debug/thread_id.h"

namespace margay::debug {

using BreakpointId = u32;  // From 1, and never reused.

// Which of those lanes of the site qualify.
using Condition = std::function<machine::LaneMask(const machine::Site&, machine::LaneMask)>;

// With neither `condition` nor `focus_only`, it stops a warp once each time that lanes of it
// arrive. Otherwise it stops once for every thread that qualifies.
struct Breakpoint {
  Location location;
  Condition condition;  // At a hit, it may be asked more than once.
  bool focus_only = false;
  u64 hits = 0;

  bool is_per_thread() const { return condition || focus_only; }
};

// The breakpoints, and their marks in the code of the launches in progress. Code without a mark
// runs at full speed.
class Breakpoints {
 public:
  BreakpointId add(Breakpoint breakpoint);
  bool remove(BreakpointId id);
  const std::map<BreakpointId, Breakpoint>& all() const { return breakpoints_; }

  // In the launches in progress.
  std::vector<machine::Pc> places(BreakpointId id) const;
  const std::vector<BreakpointId>& at(machine::Pc pc) const;

  // For the session.
  void bind(const machine::Kernel& kernel);
  void unbind(const machine::Kernel& kernel);
  void count_hits(BreakpointId id, u64 hits) { breakpoints_.at(id).hits += hits; }

 private:
  struct BoundCode {
    machine::Code* code = nullptr;
    u32 launches = 0;
    std::map<u32, std::vector<BreakpointId>> marks;  // By instruction.
  };

  static void place(BoundCode& bound, BreakpointId id, const Location& location);

  std::map<BreakpointId, Breakpoint> breakpoints_;
  std::map<const machine::Code*, BoundCode> bound_;
  BreakpointId next_id_ = 1;
};

}  // namespace margay::debug
