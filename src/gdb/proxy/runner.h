#pragma once

#include <optional>
#include <string>
#include <vector>

#include "gdb/proxy/gpu_thread.h"
#include "gdb/proxy/host_objects.h"

namespace margay::gdb {

// Runs the program for gdb, and picks the stops that gdb hears of.
class Runner {
 public:
  Runner(Link& gdb, Server& server, GpuThread& gpu, HostObjects& objects)
      : gdb_(gdb), server_(server), gpu_(gpu), objects_(objects) {}

  // Both return the stop reply for gdb.
  std::string resume(std::vector<Action> actions);
  std::string report(const StopReply& stop);

  // Whether gdb is to see the thread with the registers of the focus. It sees the real ones only
  // when the emulator itself has stopped, as at a crash.
  bool shows_focus(Ptid thread) const { return thread == gpu_.id() && !is_agent_exposed_; }

  // Ctrl-C may cross with a stop that gdb then goes on from by itself.
  void note_interrupt() { is_interrupted_ = true; }
  void note_user_stop();

  void note_device_breakpoint(const TrapPacket& trap);

  // No breakpoint goes into a launch stub. One is also how `step` tries to enter it.
  void note_stub_breakpoint(const TrapPacket& trap, const shadow::Stub& stub);

  void print(std::string_view text) const;  // Only while gdb waits for a stop.

 private:
  // Stops the host thread if `step` at a launch never comes to a kernel.
  struct Guard {
    u64 in_stub;
    u64 return_address;
  };

  std::optional<Action> take_gpu_order(std::vector<Action>& actions) const;
  std::optional<std::string> pretend_to_step(const Action& order);
  std::optional<StopReply> wait(bool gpu_runs, bool& hosts_wait);
  void interrupt(bool gpu_runs, bool& hosts_wait);

  Link& gdb_;
  Server& server_;
  GpuThread& gpu_;
  HostObjects& objects_;

  StopReply last_stop_{""};
  bool is_agent_exposed_ = false;
  bool is_interrupted_ = false;
  std::optional<u64> lifted_breakpoint_;  // In device code, and since the last resume.
  std::optional<Guard> guard_;
};

}  // namespace margay::gdb
