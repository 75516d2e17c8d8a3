#pragma once

#include <mutex>
#include <optional>
#include <string>
#include <unordered_map>
#include <vector>

#include "device/module.h"

namespace margay::api::runtime {

struct Symbol {
  device::Module* module;
  std::string name;
};

// What nvcc's start-up code says each kernel stub and host twin of a variable stands for.
class Registry {
 public:
  void add_kernel(const void* stub, Symbol symbol);
  void add_variable(const void* twin, Symbol symbol);
  void add_managed_variable(void** pointer, Symbol symbol);
  void remove(const device::Module& module);

  std::optional<Symbol> kernel(const void* stub) const { return find(kernels_, stub); }
  std::optional<Symbol> variable(const void* twin) const { return find(variables_, twin); }

  // Host code reaches a __managed__ variable through a pointer. These load its module and set that
  // pointer: for one module, or again for all that were set before the device was reset.
  void bind_managed_variables(const device::Module& module);
  void rebind_managed_variables();

 private:
  using Symbols = std::unordered_map<const void*, Symbol>;

  struct Managed {
    void** pointer;
    Symbol symbol;
    void* bound_to = nullptr;
  };

  std::optional<Symbol> find(const Symbols& symbols, const void* address) const;
  void bind(Managed& managed);

  mutable std::mutex mutex_;
  Symbols kernels_;
  Symbols variables_;
  std::vector<Managed> managed_;
};

}  // namespace margay::api::runtime
