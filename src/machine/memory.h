#pragma once

#include <atomic>
#include <deque>
#include <map>
#include <mutex>
#include <optional>
#include <string>
#include <vector>

#include "support/host_trace.h"
#include "support/integers.h"

namespace margay::machine {

struct Allocation {
  enum class Kind : u8 {
    Device,
    Variable,    // A module's __device__ variable.
    Constant,    // A module's __constant__ variable.
    Heap,        // From malloc in a kernel.
    Managed,     // This and the rest have one address on both sides.
    Pinned,      //
    Registered,  // The program's own host memory.
  };

  u64 address = 0;
  u64 size = 0;
  std::byte* bytes = nullptr;  // Where the contents are kept; null once freed.
  Kind kind = Kind::Device;
  std::string name;  // A variable's symbol.
  HostTrace allocated_at;
  HostTrace freed_at;

  bool freed() const { return bytes == nullptr; }
  bool host_visible() const { return kind >= Kind::Managed; }
  bool contains(u64 start, u64 length) const {
    return start - address <= size && length <= size - (start - address);
  }
};

// The device's address space.
//
// Device addresses are reserved as inaccessible in the process and the bytes are kept elsewhere,
// so the host cannot use a device pointer by accident. Allocations lie at least a granule apart
// and freed addresses rest in quarantine, so that a stray access is seen and can be explained.
// The same program gets the same device addresses on every run.
//
// Safe on any thread, but only Heap allocations may be freed while a grid is running.
class Memory {
 public:
  Memory();
  ~Memory();
  Memory(const Memory&) = delete;
  Memory& operator=(const Memory&) = delete;

  // Zeroed, and committed as it is touched. Null if the host has no room.
  const Allocation* allocate(Allocation::Kind kind, u64 size, const HostTrace& at = {},
                             std::string name = {});

  // Gives the device bytes that the caller keeps alive: Registered ones at their own address,
  // Heap ones at a new device address. Null if they overlap an allocation.
  const Allocation* adopt(Allocation::Kind kind, std::byte* bytes, u64 size,
                          const HostTrace& at = {});

  void free(const Allocation& allocation, const HostTrace& at = {});

  // The live allocation that holds the address, in constant time.
  const Allocation* find(u64 address) const {
    const Allocation* likely = hint(address);
    return likely && address - likely->address < likely->size && !likely->freed()
               ? likely
               : find_in_order(address);
  }

  // The allocation, live or in quarantine, that holds the address or that it most likely missed.
  std::optional<Allocation> nearest(u64 address) const;

  // Where hardware would have mapped more than was asked for: storage for an aligned access
  // just outside a live allocation. Null anywhere else.
  std::byte* padding(u64 address);

  std::vector<const Allocation*> live_allocations() const;
  bool is_device_address(u64 address) const { return address - base_ < extent_; }

 private:
  static constexpr u32 kGranuleBits = 21;
  static constexpr u64 kGranule = u64{1} << kGranuleBits;
  static constexpr u64 kGranules = u64{1} << (47 - kGranuleBits);

  const Allocation* hint(u64 address) const {
    return hints_[(address >> kGranuleBits) % kGranules].load(std::memory_order_acquire);
  }
  static u64 span_of(u64 size);  // The addresses that an allocation takes, its gap included.
  const Allocation* find_in_order(u64 address) const;
  const Allocation* insert(Allocation allocation);
  std::optional<u64> claim_addresses(u64 size);
  void forget_oldest_freed();

  u64 base_ = 0;
  u64 extent_ = 0;
  u64 next_address_ = 0;

  // For each granule, the latest allocation that touched it. Records are recycled and never
  // destroyed, so a hint is always safe to read.
  std::atomic<const Allocation*>* hints_ = nullptr;
  std::deque<Allocation> records_;
  std::vector<Allocation*> spare_records_;

  mutable std::mutex mutex_;
  std::map<u64, Allocation*> by_address_;  // Live and quarantined.
  std::deque<Allocation*> quarantine_;
  std::multimap<u64, u64> spare_addresses_;  // By span.
  std::map<u64, std::vector<std::byte>> padding_pages_;
};

}  // namespace margay::machine
