#include "device/allocator.h"

#include <algorithm>

#include "device/description.h"
#include "device/host_memory.h"
#include "device/status.h"

namespace margay::device {
namespace {

using Kind = Allocator::Kind;

// Managed memory may exceed the device's, and the rest is the host's.
u64 device_bytes(Kind kind, u64 size) { return kind == Kind::Device ? size : 0; }

Kind family_of(Kind kind) { return kind == Kind::Managed ? Kind::Device : kind; }

std::string_view how_to_free(Kind kind) {
  switch (kind) {
    case Kind::Device:
    case Kind::Managed: return "is for cudaFree";
    case Kind::Pinned: return "is for cudaFreeHost";
    case Kind::Registered: return "is for cudaHostUnregister";
    case Kind::Heap: return "is for a kernel to free";
    case Kind::Variable:
    case Kind::Constant: return "is a variable";
  }
  return {};
}

Refusal refusal_to_free(Kind kind, u64 address, const machine::Allocation* there) {
  if (!there) {
    return {kind == Kind::Registered ? Status::NotRegistered : Status::InvalidValue,
            "{:#x} is not allocated", address};
  }
  if (!there->name.empty()) return {Status::InvalidValue, "{:#x} is a variable", address};
  if (family_of(there->kind) != kind) {
    return {Status::InvalidValue, "{:#x} {}", address, how_to_free(there->kind)};
  }
  return {
      Status::InvalidValue, "{:#x} {}", address,
      address == there->address ? "is already being freed" : "is not where an allocation starts"};
}

}  // namespace

u64 Allocator::allocate(Kind kind, u64 size, const HostTrace& at, u32 flags) {
  if (size == 0) return 0;
  const std::scoped_lock lock(mutex_);
  const u64 available = Description::kMemoryBytes - used_bytes_;
  if (device_bytes(kind, size) > available) {
    throw Refusal(Status::OutOfMemory, "{} bytes were asked for, and the device has {} free", size,
                  available);
  }
  const machine::Allocation* allocation = memory_.allocate(kind, size, at);
  if (!allocation) throw Refusal(Status::OutOfMemory, "the host has no room for {} bytes", size);
  used_bytes_ += device_bytes(kind, size);
  owned_[allocation->address] = {allocation, flags};
  return allocation->address;
}

void Allocator::register_host_memory(void* bytes, u64 size, const HostTrace& at, u32 flags) {
  const u64 address = reinterpret_cast<u64>(bytes);
  if (size == 0 || !is_mapped(address, size)) {
    throw Refusal(Status::InvalidValue, "there are not {} bytes of memory at {:#x}", size, address);
  }
  const std::scoped_lock lock(mutex_);
  const machine::Allocation* there = memory_.find(address);
  if (memory_.is_device_address(address) || (there && there->kind != Kind::Registered)) {
    throw Refusal(Status::InvalidValue, "{:#x} was allocated by CUDA", address);
  }
  const machine::Allocation* allocation =
      memory_.adopt(Kind::Registered, static_cast<std::byte*>(bytes), size, at);
  if (!allocation) {
    throw Refusal(Status::AlreadyRegistered, "some of the {} bytes at {:#x} are registered already",
                  size, address);
  }
  owned_[address] = {allocation, flags};
}

Chore Allocator::release(Kind kind, u64 address, const HostTrace& at) {
  const std::scoped_lock lock(mutex_);
  const auto found = owned_.find(address);
  if (found == owned_.end() || family_of(found->second.allocation->kind) != kind) {
    throw refusal_to_free(kind, address, memory_.find(address))
        .about({BadRange::Use::Free, address});
  }
  const machine::Allocation* allocation = found->second.allocation;
  used_bytes_ -= device_bytes(allocation->kind, allocation->size);
  owned_.erase(found);
  return {[this, allocation, at] { memory_.free(*allocation, at); }};
}

void Allocator::free_all(const HostTrace& at) {
  const std::scoped_lock lock(mutex_);
  for (const auto& [address, owned] : owned_) memory_.free(*owned.allocation, at);
  owned_.clear();
  used_bytes_ = 0;
}

u64 Allocator::available_bytes() const {
  const std::scoped_lock lock(mutex_);
  return Description::kMemoryBytes - used_bytes_;
}

u32 Allocator::flags_of(const machine::Allocation& allocation) const {
  const std::scoped_lock lock(mutex_);
  const auto found = owned_.find(allocation.address);
  return found == owned_.end() ? 0 : found->second.flags;
}

std::vector<const machine::Allocation*> Allocator::owned() const {
  const std::scoped_lock lock(mutex_);
  std::vector<const machine::Allocation*> allocations;
  allocations.reserve(owned_.size());
  for (const auto& [address, owned] : owned_) allocations.push_back(owned.allocation);
  std::ranges::sort(allocations, {}, &machine::Allocation::address);
  return allocations;
}

}  // namespace margay::device
