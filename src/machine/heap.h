#pragma once

#include <map>
#include <mutex>
#include <set>

#include "machine/memory.h"

namespace margay::machine {

// malloc and free in kernels. Each block is an allocation with its own bounds, while the bytes
// come from one arena that stays mapped, so a free that races with a use cannot hurt the host.
class Heap {
 public:
  explicit Heap(Memory& memory) : memory_(memory) {}
  ~Heap() { reset(); }
  Heap(const Heap&) = delete;
  Heap& operator=(const Heap&) = delete;

  u64 limit() const { return limit_; }
  bool set_limit(u64 bytes);  // False once a kernel has used the heap.

  u64 allocate(u64 size);  // Zero when the heap is full.
  bool free(u64 address);  // False unless a live block starts there.
  void reset();

 private:
  void add_gap(u64 offset, u64 size);
  void remove_gap(u64 offset, u64 size);

  Memory& memory_;
  u64 limit_ = u64{8} << 20;
  std::mutex mutex_;
  std::byte* arena_ = nullptr;
  std::map<u64, const Allocation*> blocks_;
  std::map<u64, u64> gaps_;                     // Offset to size.
  std::set<std::pair<u64, u64>> gaps_by_size_;  // Size, offset.
};

}  // namespace margay::machine
