#pragma once

#include <memory>
#include <optional>

#include "device/device.h"

namespace margay::compare {

// Whether there is such an operation in the kernel or in a function that it may call.
bool has_op(const machine::Kernel& kernel, bool (*is_wanted)(const ir::Op&));

// The PTX of a module that is loaded as SASS, using the same variables.
class Twin {
 public:
  // Throws Error if the module has no PTX.
  Twin(device::Device& device, device::Module& module);

  // The same launch of the PTX. Throws Error, saying why, if it could not be undone afterwards.
  machine::Launch mirror(const machine::Launch& launch);

  // Whether a value points to something of which the PTX has its own.
  bool is_own_address(u64 value) const;

 private:
  class SharingModule;

  std::shared_ptr<const SharingModule> module_;
  machine::Program program_;
};

}  // namespace margay::compare
