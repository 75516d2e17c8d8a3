#pragma once

#include <mutex>
#include <unordered_map>
#include <vector>

#include "device/work.h"

namespace margay::device {

// The memory that the program allocates from the host, and the rules for giving it back.
// Whatever hardware would refuse throws Refusal.
class Allocator {
 public:
  using Kind = machine::Allocation::Kind;

  explicit Allocator(machine::Memory& memory) : memory_(memory) {}

  // Device, Managed or Pinned. No bytes have the address zero. `flags` are only kept.
  u64 allocate(Kind kind, u64 size, const HostTrace& at, u32 flags = 0);
  void register_host_memory(void* bytes, u64 size, const HostTrace& at, u32 flags);

  // The allocation is no longer the program's; the chore frees it. Device stands for Managed too.
  Chore release(Kind kind, u64 address, const HostTrace& at);

  void free_all(const HostTrace& at);  // No grid may be running.

  u64 available_bytes() const;
  u32 flags_of(const machine::Allocation& allocation) const;
  std::vector<const machine::Allocation*> owned() const;

 private:
  struct Owned {
    const machine::Allocation* allocation;
    u32 flags;
  };

  machine::Memory& memory_;
  mutable std::mutex mutex_;
  std::unordered_map<u64, Owned> owned_;  // By address.
  u64 used_bytes_ = 0;
};

}  // namespace margay::device
