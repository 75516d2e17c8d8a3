#pragma once

#include <optional>
#include <string>
#include <vector>

#include "debug/session.h"
#include "device/device.h"
#include "gdb/shadow/address_space.h"

namespace margay::gdb {

// What the parts of the agent look at. All of it is for the engine thread.
struct Gpu {
  Gpu(device::Device& device, debug::FrontEnd& front_end)
      : device(device), session(front_end), addresses(device.machine().memory) {}

  // There is one only while the session is stopped in a kernel.
  std::optional<machine::Thread> focus() const {
    return is_stopped ? session.focus() : std::nullopt;
  }

  shadow::HostRegisters registers() const {
    const auto thread = focus();
    return thread ? addresses.registers(*thread) : shadow::HostRegisters{};
  }

  device::Device& device;
  debug::Session session;
  shadow::AddressSpace addresses;
  std::vector<device::Launch*> launches;  // In progress, and open to stopping.
  bool is_stopped = false;
};

// A __device__ variable's empty double in the host program, which gdb finds from host frames.
struct Twin {
  // Where a byte of the double really is. Nothing until its module has been loaded.
  std::optional<u64> translate(const Gpu& gpu, u64 address) const {
    u64 real = 0;
    const auto bytes = std::as_writable_bytes(std::span(&real, 1));
    if (gpu.addresses.read(nullptr, cell, bytes) != bytes.size()) return std::nullopt;
    return real + (address - begin);
  }

  u64 cell;
  u64 begin;
};

// cuda-gdb counts kernels from 0 and grids from 1.
inline u64 kernel_number(const machine::Launch& launch) { return launch.id - 1; }

}  // namespace margay::gdb
