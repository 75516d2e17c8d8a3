#pragma once

#include <atomic>
#include <optional>
#include <set>

#include "debug/resume.h"
#include "debug/stop.h"
#include "support/kernel_filter.h"
#include "support/options.h"

namespace margay::debug {

// What the user sits at. It is called on the thread that runs the kernel.
class FrontEnd {
 public:
  virtual ~FrontEnd() = default;

  // The device stands still until this returns.
  virtual Resume stopped(const Stop& stop) = 0;

  // Around each launch that the session may stop in. Breakpoints are bound in between.
  virtual void launch_began(machine::Grid& /*grid*/) {}
  virtual void launch_ended(machine::Grid& /*grid*/) {}

  // Every few thousand instructions. It may change breakpoints or interrupt the session.
  virtual void poll() {}
};

enum class StopAtLaunch : u8 { Never, Next, Always };

// Run control for every front end. It neither prints nor parses.
//
// Only interrupt() is safe on any thread. Use the rest from a FrontEnd's calls, or while no launch
// is advancing.
class Session final : private machine::Monitor {
 public:
  // It stops only in the launches that Options::kernel and Options::launches select.
  Session(FrontEnd& front_end, const Options& options);

  // ---- For front ends ----

  Breakpoints& breakpoints() { return breakpoints_; }
  Watchpoints& watchpoints() { return watchpoints_; }
  void stop_at_launch(StopAtLaunch when) { stop_at_launch_ = when; }

  // Stops the running launch, or else the next one. Any stop answers it. Safe in a signal handler.
  void interrupt() { interrupt_requested_ = true; }

  // The launch of the latest stop; null once it has ended.
  machine::Grid* grid() const { return grid_; }

  // At every stop but KernelEnded there is one, and it is live.
  std::optional<machine::Thread> focus() const;

  // At a stop. Starts the thread's block if its turn has not come. Throws Error, and leaves the
  // focus alone, if there is no such thread or it has exited.
  void set_focus(Dim3 block, Dim3 thread);

  // Whether Resume::run() would stop at once, for another thread that stands with the focus.
  bool has_hit_in_waiting() const;

  // ---- For whoever runs launches ----

  void begin(machine::Grid& grid);
  machine::Progress advance(machine::Grid& grid);  // Never Stopped.
  void faulted(machine::Grid& grid, const report::Finding& finding);
  void end(machine::Grid& grid);

 private:
  // A stop that has been decided on, while the machine unwinds to advance().
  struct Halt {
    Stop::Reason reason;
    ThreadId focus;
  };

  bool stops_before(const machine::Site& site) override;
  bool interrupts() override;

  std::optional<Halt> halt_at(const machine::Site& site);
  std::optional<Halt> halt_step_at(const machine::Site& site);
  std::optional<Halt> breakpoint_hit(const machine::Site& site, machine::LaneMask candidates) const;
  machine::LaneMask lanes_that_hit(const machine::Site& site, const Breakpoint& breakpoint) const;
  void pass_breakpoints(const machine::Site& site, machine::LaneMask lanes);
  Halt watchpoint_halt(machine::Grid& grid);

  void arm(machine::Grid& grid);
  void stop(machine::Grid* grid, Halt halt);
  bool is_focus(const machine::Site& site) const;
  bool is_stepping() const { return resume_.kind == Resume::Kind::Step; }
  bool is_detached() const { return resume_.kind == Resume::Kind::Detach; }

  FrontEnd& front_end_;
  KernelFilter kernel_filter_;
  LaunchRange launch_range_;
  u64 matching_launches_ = 0;
  std::set<const machine::Grid*> selected_;  // The launches in progress that it may stop in.

  Breakpoints breakpoints_;
  Watchpoints watchpoints_{*this};
  StopAtLaunch stop_at_launch_ = StopAtLaunch::Never;
  std::atomic<bool> interrupt_requested_ = false;

  machine::Grid* grid_ = nullptr;
  ThreadId focus_;
  Resume resume_ = Resume::run();
  bool focus_has_left_ = false;  // It is past the place where the step began.
  std::vector<PassedBreakpoint> passed_;
  std::optional<Halt> halt_;
};

}  // namespace margay::debug
