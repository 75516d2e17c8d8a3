#pragma once

#include <atomic>
#include <span>

#include "device/status.h"
#include "device/stream.h"

namespace margay::device {

class Device;

// Carries out operations for the engine, on its thread, and tells the hooks.
class Executor {
 public:
  enum class Outcome : u8 {
    Done,
    Unfinished,
    Stalled,  // It does nothing new until something else does.
  };

  explicit Executor(Device& device) : device_(device) {}

  // Gives a turn to anything but a host call.
  Outcome run(Operation& operation, u64 stream);

  // Reports launches that can never finish, and ends the process.
  [[noreturn]] void end_in_deadlock(std::span<Launch* const> launches);

  // Once there is a fault, every operation but a chore is done by being dropped.
  std::atomic<Status> fault = Status::Success;

 private:
  Outcome run_kernel(Operation& operation, KernelCall& call, u64 stream);
  std::unique_ptr<Launch> start(KernelCall& call, const Caller& caller, u64 stream);
  void fail(Launch& launch);
  void end(Launch& launch);

  template <class Transfer, class Event>
  void transfer(const Transfer& work, Event done, const Caller& caller, u64 stream);

  Device& device_;
  u64 launches_ = 0;
  u64 matches_ = 0;
};

}  // namespace margay::device
