#pragma once

#include <memory>
#include <mutex>
#include <vector>

#include "device/allocator.h"
#include "device/description.h"
#include "device/engine.h"
#include "device/hooks.h"
#include "device/module.h"
#include "device/streams.h"
#include "machine/machine.h"
#include "support/kernel_filter.h"
#include "support/options.h"

namespace margay::device {

// The one model behind every API. It lives as long as the process and is safe on any thread.
class Device {
 public:
  explicit Device(Options options);

  // For start-up, before the program's first call. Hooks are never taken off, so they must live
  // as long as the process. A supervisor hears of everything after the other listeners.
  void add_listener(Listener& listener) { listeners_.push_back(&listener); }
  void set_supervisor(Supervisor& supervisor) { supervisor_ = &supervisor; }
  void set_idler(Idler& idler) { engine_.set_idler(idler); }

  const Options& options() const { return options_; }
  const KernelFilter& kernel_filter() const { return kernel_filter_; }
  machine::Machine& machine() { return machine_; }
  Engine& engine() { return engine_; }
  Allocator& allocator() { return allocator_; }
  Streams& streams() { return streams_; }
  Supervisor* supervisor() const { return supervisor_; }

  // With a seed, one thread or a debugger.
  bool must_repeat() const;

  template <class... Parameters, class... Arguments>
  void tell(void (Listener::*event)(Parameters...), Arguments&&... arguments) const {
    for (Listener* listener : listeners_) (listener->*event)(arguments...);
    if (supervisor_) (supervisor_->*event)(arguments...);
  }

  // Settled on first use, by the options or else by the modules that are known then.
  const Description& description();

  Module& add_module(const void* fatbin_wrapper);
  void remove_module(Module& module);                    // Its launches still finish.
  std::vector<std::shared_ptr<Module>> modules() const;  // Loaded or not.

  // Waits, writes what kernels have printed to the program's stdout, and throws if one faulted.
  void synchronize(const Point& point);
  void synchronize();
  void flush_output();

  // Does a chore after all queued work, and waits for it as synchronize() does.
  void run_when_idle(Chore chore);

  // A fault fails every call from the first that waits for the device or asks how far it is. On
  // hardware an earlier call may happen to fail; here the speed of the host makes no difference.
  void notice_fault();
  void throw_if_fault_noticed() const;

  // Frees all memory, unloads all modules and forgets a fault.
  void reset(const HostTrace& at);

  // As the process exits: gives the work in flight a chance to finish.
  void shut_down();

 private:
  Options options_;
  KernelFilter kernel_filter_;
  std::vector<Listener*> listeners_;
  Supervisor* supervisor_ = nullptr;

  machine::Machine machine_;
  Allocator allocator_{machine_.memory};
  Engine engine_{*this};
  Streams streams_{*this};
  std::atomic<Status> noticed_fault_ = Status::Success;

  std::once_flag described_;
  const Description* description_ = nullptr;
  mutable std::mutex modules_mutex_;
  std::vector<std::shared_ptr<Module>> modules_;
};

}  // namespace margay::device
