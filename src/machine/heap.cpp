#include "machine/heap.h"

#include <sys/mman.h>

#include <algorithm>

namespace margay::machine {
namespace {

// The widest access, which may straddle a block's end when bounds are not exact.
constexpr u64 kUnit = 32;

u64 footprint(u64 size) { return align_up(std::max<u64>(size, 1), kUnit); }

}  // namespace

bool Heap::set_limit(u64 bytes) {
  const std::scoped_lock lock(mutex_);
  if (arena_ != nullptr) return false;
  limit_ = bytes;
  return true;
}

u64 Heap::allocate(u64 size) {
  const std::scoped_lock lock(mutex_);
  if (size > limit_) return 0;
  if (arena_ == nullptr) {
    void* arena = mmap(nullptr, limit_, PROT_READ | PROT_WRITE,
                       MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    if (arena == MAP_FAILED) return 0;
    arena_ = static_cast<std::byte*>(arena);
    add_gap(0, limit_);
  }

  const u64 needed = footprint(size);
  const auto best_fit = gaps_by_size_.lower_bound({needed, 0});
  if (best_fit == gaps_by_size_.end()) return 0;
  const auto [room, offset] = *best_fit;
  const Allocation* block = memory_.adopt(Allocation::Kind::Heap, arena_ + offset, size);
  if (block == nullptr) return 0;
  remove_gap(offset, room);
  if (room > needed) add_gap(offset + needed, room - needed);
  blocks_.emplace(block->address, block);
  return block->address;
}

bool Heap::free(u64 address) {
  const std::scoped_lock lock(mutex_);
  const auto entry = blocks_.extract(address);
  if (entry.empty()) return false;
  const Allocation& block = *entry.mapped();
  u64 begin = block.bytes - arena_;
  u64 end = begin + footprint(block.size);
  memory_.free(block);

  if (const auto after = gaps_.find(end); after != gaps_.end()) {
    end += after->second;
    remove_gap(after->first, after->second);
  }
  if (auto before = gaps_.lower_bound(begin); before != gaps_.begin()) {
    if (--before; before->first + before->second == begin) {
      begin = before->first;
      remove_gap(before->first, before->second);
    }
  }
  add_gap(begin, end - begin);
  return true;
}

void Heap::reset() {
  const std::scoped_lock lock(mutex_);
  for (const auto& [address, block] : blocks_) memory_.free(*block);
  blocks_.clear();
  gaps_.clear();
  gaps_by_size_.clear();
  if (arena_ != nullptr) munmap(arena_, limit_);
  arena_ = nullptr;
}

void Heap::add_gap(u64 offset, u64 size) {
  gaps_.emplace(offset, size);
  gaps_by_size_.emplace(size, offset);
}

void Heap::remove_gap(u64 offset, u64 size) {
  gaps_.erase(offset);
  gaps_by_size_.erase({size, offset});
}

}  // namespace margay::machine
