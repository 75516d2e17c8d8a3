#include "machine/memory.h"

#include <sys/mman.h>

#include <cstdlib>
#include <cstring>

#include "support/error.h"

namespace margay::machine {
namespace {

// Far from where Linux puts programs, libraries and stacks, so that it is free on every run.
constexpr u64 kPreferredBase = 0x2000'0000'0000;
constexpr u64 kLargestExtent = u64{32} << 40;
constexpr u64 kSmallestExtent = u64{256} << 20;

constexpr size_t kQuarantineLength = 16384;
constexpr u64 kAlignment = 256;
constexpr u64 kPageSize = 4096;
constexpr u64 kLargestFromHeap = u64{64} << 10;

// Above this, huge pages would make a sparsely used allocation costly.
constexpr u64 kLargestWithHugePages = u64{1} << 30;

std::byte* as_pointer(u64 address) {
  return reinterpret_cast<std::byte*>(address);  // NOLINT(performance-no-int-to-ptr)
}

std::byte* map_lazily(u64 size, int protection, u64 at = 0, int flags = 0) {
  void* bytes = mmap(as_pointer(at), size, protection,
                     MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE | flags, -1, 0);
  return bytes == MAP_FAILED ? nullptr : static_cast<std::byte*>(bytes);
}

std::byte* allocate_bytes(u64 size) {
  if (size <= kLargestFromHeap) {
    const u64 rounded = align_up(size + 1, kAlignment);
    void* bytes = std::aligned_alloc(kAlignment, rounded);
    return bytes ? static_cast<std::byte*>(std::memset(bytes, 0, rounded)) : nullptr;
  }
  std::byte* bytes = map_lazily(size, PROT_READ | PROT_WRITE);
  if (bytes && size <= kLargestWithHugePages) madvise(bytes, size, MADV_HUGEPAGE);
  return bytes;
}

}  // namespace

u64 Memory::span_of(u64 size) { return align_up(size + kGranule, kGranule); }

Memory::Memory() {
  for (extent_ = kLargestExtent; extent_ >= kSmallestExtent; extent_ /= 2) {
    base_ = reinterpret_cast<u64>(map_lazily(extent_, PROT_NONE, kPreferredBase));
    if (base_ != 0) break;
  }
  constexpr u64 kHintBytes = kGranules * sizeof *hints_;
  hints_ = reinterpret_cast<std::atomic<const Allocation*>*>(
      map_lazily(kHintBytes, PROT_READ | PROT_WRITE));
  if (base_ == 0 || hints_ == nullptr) {
    throw Error("cannot reserve addresses for device memory; raise the limit with `ulimit -v`");
  }
  madvise(as_pointer(base_), extent_, MADV_DONTDUMP);
  madvise(hints_, kHintBytes, MADV_DONTDUMP);
  madvise(hints_, kHintBytes, MADV_NOHUGEPAGE);
  next_address_ = align_up(base_ + kGranule, kGranule);
}

Memory::~Memory() {
  for (const Allocation* allocation : live_allocations()) free(*allocation);
  munmap(as_pointer(base_), extent_);
  munmap(hints_, kGranules * sizeof *hints_);
}

const Allocation* Memory::allocate(Allocation::Kind kind, u64 size, const HostTrace& at,
                                   std::string name) {
  const std::scoped_lock lock(mutex_);
  const std::optional<u64> address = claim_addresses(size);
  if (!address) return nullptr;

  Allocation allocation{*address, size, nullptr, kind, std::move(name), at};
  // The gap is mapped too, which lets the kernel merge neighbours into one mapping.
  allocation.bytes = allocation.host_visible()
                         ? map_lazily(span_of(size), PROT_READ | PROT_WRITE, *address, MAP_FIXED)
                         : allocate_bytes(size);
  if (allocation.bytes == nullptr) {
    spare_addresses_.emplace(span_of(size), *address);
    return nullptr;
  }
  return insert(std::move(allocation));
}

const Allocation* Memory::adopt(Allocation::Kind kind, std::byte* bytes, u64 size,
                                const HostTrace& at) {
  const std::scoped_lock lock(mutex_);
  const std::optional<u64> address =
      kind == Allocation::Kind::Heap ? claim_addresses(size) : reinterpret_cast<u64>(bytes);
  if (!address) return nullptr;

  const auto after = by_address_.lower_bound(*address + size);
  if (after != by_address_.begin()) {
    const Allocation& before = *std::prev(after)->second;
    if (before.address + before.size > *address) return nullptr;
  }
  return insert({*address, size, bytes, kind, {}, at});
}

void Memory::free(const Allocation& allocation, const HostTrace& at) {
  const std::scoped_lock lock(mutex_);
  Allocation& record = *by_address_.at(allocation.address);
  std::byte* bytes = std::exchange(record.bytes, nullptr);
  record.freed_at = at;

  if (record.kind == Allocation::Kind::Registered) {
    // The addresses are the program's, which may register them again at once.
    by_address_.erase(record.address);
    spare_records_.push_back(&record);
    return;
  }
  if (record.host_visible()) {
    map_lazily(span_of(record.size), PROT_NONE, record.address, MAP_FIXED);
  } else if (record.kind != Allocation::Kind::Heap) {
    record.size <= kLargestFromHeap ? std::free(bytes) : void(munmap(bytes, record.size));
  }
  padding_pages_.erase(padding_pages_.lower_bound(record.address),
                       padding_pages_.lower_bound(record.address + span_of(record.size)));
  quarantine_.push_back(&record);
  if (quarantine_.size() > kQuarantineLength) forget_oldest_freed();
}

std::optional<Allocation> Memory::nearest(u64 address) const {
  const std::scoped_lock lock(mutex_);
  // Among device addresses any miss is worth explaining; among the host's, only a near one.
  u64 best_distance = is_device_address(address) ? extent_ : kPageSize;
  const Allocation* best = nullptr;

  const auto after = by_address_.upper_bound(address);
  if (after != by_address_.end() && after->first - address < best_distance) {
    best = after->second;
    best_distance = after->first - address;
  }
  if (after != by_address_.begin()) {
    const Allocation* before = std::prev(after)->second;
    if (address < before->address + before->size + best_distance) best = before;
  }
  return best ? std::optional(*best) : std::nullopt;
}

std::byte* Memory::padding(u64 address) {
  const std::scoped_lock lock(mutex_);
  const auto after = by_address_.upper_bound(address);
  if (after == by_address_.begin()) return nullptr;
  const Allocation& before = *std::prev(after)->second;
  const u64 offset = address - before.address;
  if (before.freed() || before.kind == Allocation::Kind::Registered) return nullptr;
  if (offset >= align_up(before.size + 1, kGranule)) return nullptr;
  if (offset < before.size) return before.bytes + offset;  // Straddles the end; storage is rounded.

  std::vector<std::byte>& page = padding_pages_[address / kPageSize * kPageSize];
  page.resize(kPageSize);
  return &page[address % kPageSize];
}

std::vector<const Allocation*> Memory::live_allocations() const {
  const std::scoped_lock lock(mutex_);
  std::vector<const Allocation*> live;
  for (const auto& [address, allocation] : by_address_) {
    if (!allocation->freed()) live.push_back(allocation);
  }
  return live;
}

// Only registered host memory can share a granule with another allocation.
const Allocation* Memory::find_in_order(u64 address) const {
  if (is_device_address(address)) return nullptr;
  const std::scoped_lock lock(mutex_);
  const auto after = by_address_.upper_bound(address);
  if (after == by_address_.begin()) return nullptr;
  const Allocation* before = std::prev(after)->second;
  return !before->freed() && before->contains(address, 1) ? before : nullptr;
}

const Allocation* Memory::insert(Allocation allocation) {
  if (spare_records_.empty()) spare_records_.push_back(&records_.emplace_back());
  Allocation* record = spare_records_.back();
  spare_records_.pop_back();
  *record = std::move(allocation);

  by_address_[record->address] = record;
  const u64 last = (record->address + record->size) >> kGranuleBits;
  for (u64 granule = record->address >> kGranuleBits; granule <= last; ++granule) {
    hints_[granule % kGranules].store(record, std::memory_order_release);
  }
  return record;
}

std::optional<u64> Memory::claim_addresses(u64 size) {
  if (size >= extent_) return std::nullopt;
  const u64 span = span_of(size);
  auto spare = spare_addresses_.find(span);
  if (spare == spare_addresses_.end() && span <= base_ + extent_ - next_address_) {
    return std::exchange(next_address_, next_address_ + span);
  }
  // With no fresh addresses left, quarantine has to end early.
  while ((spare = spare_addresses_.lower_bound(span)) == spare_addresses_.end()) {
    if (quarantine_.empty()) return std::nullopt;
    forget_oldest_freed();
  }
  const auto [spare_span, address] = *spare;
  spare_addresses_.erase(spare);
  if (spare_span > span) spare_addresses_.emplace(spare_span - span, address + span);
  return address;
}

void Memory::forget_oldest_freed() {
  Allocation* record = quarantine_.front();
  quarantine_.pop_front();
  by_address_.erase(record->address);
  spare_addresses_.emplace(span_of(record->size), record->address);
  spare_records_.push_back(record);
}

}  // namespace margay::machine
