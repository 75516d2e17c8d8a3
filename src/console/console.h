#pragma once

#include <atomic>

#include "console/announcer.h"
#include "console/commands.h"
#include "device/device.h"

namespace margay::console {

// The instruction-level front end: at each stop, runs commands until one resumes the program.
class Console final : public debug::FrontEnd {
 public:
  // Commands come from the terminal, or else from standard input. Both are file descriptors.
  Console(device::Device& device, std::optional<int> terminal, int output);

  debug::Session& session() { return session_; }

  // For Ctrl-C, in a signal handler. False if the console has no use for it: it has detached, or
  // no kernel has run since the last one.
  bool interrupt();

  debug::Resume stopped(const debug::Stop& stop) override;
  void launch_ended(device::Launch& launch) override;

 private:
  enum class State : u8 { Running, Interrupting, Stopped, Detached };

  void flush_program_output();
  debug::Resume run_commands();
  Outcome run_line(const Line& line);

  device::Device& device_;
  debug::Session session_{*this};
  Input input_;
  Context context_;
  Announcer announcer_{context_};
  std::atomic<State> state_ = State::Running;
};

}  // namespace margay::console
