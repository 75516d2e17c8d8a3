#pragma once

#include <optional>

#include "device/device.h"

// What a kernel needs of the device, and whether a launch of it fits.
namespace margay::device {

struct LaunchShape {
  Dim3 grid;
  Dim3 block;
  u64 dynamic_shared_bytes = 0;
  std::optional<Dim3> cluster;
  bool cooperative = false;  // All of its blocks must be resident at once.
};

// PTX does not say how many it needs, and is given the most that limit nothing.
u32 registers_per_thread(const Function& function);
u32 max_threads_per_block(const Function& function);
u32 max_dynamic_shared_bytes(const Function& function);

// How many blocks an SM holds at once.
u32 occupancy(const Description& description, const Function& function, u32 threads,
              u64 dynamic_shared_bytes);

// Throws Refusal where hardware would. `arguments` points at each parameter's value.
KernelCall prepare_call(Device& device, const Function& function, const LaunchShape& shape,
                        const void* const* arguments);

}  // namespace margay::device
