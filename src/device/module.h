#pragma once

#include <atomic>
#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <string>

#include "binary/fatbin.h"
#include "machine/program.h"

namespace margay::device {

class Device;
class Module;

// A kernel as the host knows it.
struct Function {
  Module& module;
  const machine::Kernel& kernel;
  std::string name;      // Demangled.
  bool matches = false;  // By --kernel.

  std::optional<u32> max_dynamic_shared_bytes;  // These two are the program's to set.
  int shared_carveout = -1;

  const std::string& symbol() const { return kernel.function().name; }
};

// A fatbin. Its code is chosen, read and given memory when it is first needed. Safe on any thread.
class Module : public std::enable_shared_from_this<Module> {
 public:
  // `origin` is the fatbin's wrapper in the program's memory.
  Module(Device& device, const void* origin);

  const void* origin() const { return origin_; }
  const std::string& host_object() const { return host_object_; }  // The path of its file.
  const binary::RegisteredFatbin& fatbin() const { return fatbin_; }

  bool is_loaded() const { return loaded_; }

  // These load the module. They throw Refusal if it has no code for the device or lacks the name,
  // and Error if margay cannot run the code that it has.
  machine::Program& program();
  Function& function(const std::string& symbol);
  const machine::Allocation& variable(const std::string& symbol);

  // Gives back the module's memory; its next use starts afresh. No grid may be running.
  void unload();

 private:
  Device& device_;
  const void* origin_;
  std::string host_object_;
  binary::RegisteredFatbin fatbin_;

  std::recursive_mutex mutex_;
  std::atomic<bool> loaded_ = false;
  std::unique_ptr<machine::Program> program_;
  std::map<std::string, Function> functions_;
};

}  // namespace margay::device
