#pragma once

#include "console/context.h"

namespace margay::console {

// Says why the program has stopped, and where.
class Announcer {
 public:
  explicit Announcer(Context& context) : context_(context) {}

  void announce(const debug::Stop& stop);

 private:
  void explain(const debug::Launched& reason);
  void explain(const debug::Stepped& reason);
  void explain(const debug::HitBreakpoints& reason);
  void explain(const debug::HitWatchpoints& reason);
  void explain(const debug::Faulted& reason);
  void explain(const debug::Interrupted& reason);
  void explain(const debug::FocusExited& reason);
  void explain(const debug::KernelEnded& reason);

  void show_hit(const debug::WatchHit& hit);
  void show_values(const debug::WatchHit& hit, const debug::WatchedMemory& watched);
  void show_passed(const debug::PassedBreakpoint& passed);
  void show_divergence(const machine::Thread& focus, bool focus_changed);

  Context& context_;
  machine::LaneMask lanes_shown_ = 0;  // Those with the focus, if it was last seen diverged.
};

}  // namespace margay::console
