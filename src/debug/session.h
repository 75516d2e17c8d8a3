#pragma once

#include <atomic>
#include <optional>

#include "debug/resume.h"
#include "debug/stop.h"
#include "device/hooks.h"

namespace margay::debug {

// What the user sits at. It is called on the thread that runs the kernel.
class FrontEnd {
 public:
  virtual ~FrontEnd() = default;

  // The device stands still until this returns.
  virtual Resume stopped(const Stop& stop) = 0;

  // Around each launch that the session may stop in. Breakpoints are bound in between.
  virtual void launch_began(device::Launch& /*launch*/) {}
  virtual void launch_ended(device::Launch& /*launch*/) {}

  // As Supervisor::holds_caller, and so on a host thread.
  virtual bool holds_caller(const device::Function& /*function*/) { return false; }

  // Every few thousand instructions. It may change breakpoints or interrupt the session.
  virtual void poll() {}
};

enum class StopAtLaunch : u8 { Never, Next, Always };

// Run control for every front end. It neither prints nor parses.
//
// Only interrupt() is safe on any thread. Use the rest from a FrontEnd's calls, or while no launch
// is advancing.
class Session final : public device::Supervisor, private machine::Monitor {
 public:
  // It stops only in launches that are Launch::selected.
  explicit Session(FrontEnd& front_end) : front_end_(front_end) {}

  // ---- For front ends ----

  Breakpoints& breakpoints() { return breakpoints_; }
  Watchpoints& watchpoints() { return watchpoints_; }
  void stop_at_launch(StopAtLaunch when) { stop_at_launch_ = when; }

  // Stops the running launch, or else the next one. Any stop answers it. Safe in a signal handler.
  void interrupt() { interrupt_requested_ = true; }

  // The launch of the latest stop; null once it has ended.
  device::Launch* launch() const { return launch_; }
  machine::Grid* grid() const { return launch_ ? launch_->grid.get() : nullptr; }

  // At every stop but KernelEnded there is one, and it is live.
  std::optional<machine::Thread> focus() const;

  // At a stop. Starts the thread's block if its turn has not come. Throws Error, and leaves the
  // focus alone, if there is no such thread or it has exited.
  void set_focus(Dim3 block, Dim3 thread);
  void set_focus(device::Launch& launch, Dim3 block, Dim3 thread);  // Any that is in progress.

  // ---- For the device ----

  bool holds_caller(const device::Function& function) override;
  void launch_started(device::Launch& launch) override;
  machine::Progress advance(device::Launch& launch) override;
  void faulted(device::Launch& launch, const report::Finding& finding) override;
  void launch_ended(device::Launch& launch) override;

 private:
  // A stop that has been decided on, while the machine unwinds to advance().
  struct Halt {
    Stop::Reason reason;
    ThreadId focus;

    // Lanes whose breakpoints this stop does not answer for. The machine asks about them again,
    // so no hit has to be queued here.
    machine::Warp* warp = nullptr;
    machine::LaneMask unanswered = 0;
  };

  // What slows the machine down, and so is asked for only while it is needed.
  struct Vigilance {
    bool every_instruction = false;
    bool every_access = false;
    bool operator==(const Vigilance&) const = default;
  };

  bool stops_before(const machine::Site& site) override;
  bool interrupts() override;

  std::optional<Halt> halt_at(const machine::Site& site);
  std::optional<Halt> halt_step_at(const machine::Site& site);
  std::optional<Halt> halt_for_breakpoints(const machine::Site& site, machine::LaneMask among);
  Halt halt_for_watchpoints();
  machine::LaneMask lanes_that_hit(const machine::Site& site, const Breakpoint& breakpoint) const;
  void pass_breakpoints(const machine::Site& site, machine::LaneMask among);

  Vigilance vigilance_for(const device::Launch& launch) const;
  void arm(device::Launch& launch);
  void stop(device::Launch* launch, Halt halt);
  machine::LaneMask focus_among(const machine::Site& site) const;
  bool is_stepping() const { return resume_.kind == Resume::Kind::Step; }
  bool may_stop_in(const device::Launch& launch) const;

  FrontEnd& front_end_;
  Breakpoints breakpoints_;
  Watchpoints watchpoints_{*this};
  StopAtLaunch stop_at_launch_ = StopAtLaunch::Never;
  std::atomic<bool> interrupt_requested_ = false;

  device::Launch* launch_ = nullptr;
  ThreadId focus_;
  Resume resume_ = Resume::run();
  bool focus_has_left_ = false;  // It will not be asked about the place where the step began.
  std::vector<PassedBreakpoint> passed_;

  device::Launch* advancing_ = nullptr;
  Vigilance vigilance_;
  std::optional<Halt> halt_;
};

}  // namespace margay::debug
