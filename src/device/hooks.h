#pragma once

#include <chrono>
#include <optional>
#include <span>

#include "device/status.h"
#include "device/work.h"

namespace margay::device {

// An API call that did not succeed.
struct FailedCall {
  Caller caller;
  const Refusal& refusal;
  std::string_view status_name;  // As that API spells it. Empty if the call had already returned.
  bool unseen = false;           // Its status goes nowhere, as that of <<<>>> does.
};

// Hears what the device does. Checkers and traces are listeners.
class Listener {
 public:
  virtual ~Listener() = default;

  // The first is on the thread that needed the module, and the second on the engine thread.
  virtual void module_loaded(Module& /*module*/) {}
  virtual void module_unloading(Module& /*module*/) {}

  // On the engine thread. Observers are attached to the grid as its launch starts. Every launch
  // that starts also ends, after launch_failed if it faults or can never finish.
  virtual void launch_started(Launch& /*launch*/) {}
  virtual void launch_failed(Launch& /*launch*/) {}
  virtual void launch_ended(Launch& /*launch*/) {}
  virtual void copied(const Copy& /*copy*/, const Caller& /*caller*/, u64 /*stream*/) {}
  virtual void filled(const Fill& /*fill*/, const Caller& /*caller*/, u64 /*stream*/) {}

  // On the program's threads.
  virtual void call_failed(const FailedCall& /*call*/) {}
  virtual void last_error_read(std::string_view /*status_name*/) {}
  virtual void exiting() {}  // The device has done all that it will.
};

// A debugger: the one listener that may also take control. Under a supervisor, grids run on the
// engine thread alone, which holds no lock while it is in any of these.
class Supervisor : public Listener {
 public:
  // On the host thread, before the launch is queued. True makes that thread wait, as stepping into
  // a kernel needs, until the launch ends or the device needs the host: some turn ends unfinished,
  // or nothing is ready.
  virtual bool holds_caller(const Function& /*function*/) { return false; }

  // In place of launch.advance(), which it may call as often as it likes. After Stalled, Paused or
  // Stopped, other streams have a turn and this is called again.
  virtual machine::Progress advance(Launch& launch) { return launch.advance(); }

  // The finding has been printed and the grid is as it was. Without a Grid::fault(), its threads
  // poll for ever. Afterwards the program gets its error, or at a deadlock the process ends.
  virtual void faulted(Launch& /*launch*/, const report::Finding& /*finding*/) {}
};

// How the engine thread waits when it has nothing to run. gdb's agent has its own.
class Idler {
 public:
  virtual ~Idler() = default;

  // The engine thread's first act. It starts with all signals blocked but those of a crash.
  virtual void thread_started() {}

  // Returns once wake() has been called since the last return, or the limit has passed, or sooner.
  virtual void sleep(std::optional<std::chrono::microseconds> limit) = 0;
  virtual void wake() = 0;  // From any thread.
};

}  // namespace margay::device
