#include "device/transfer.h"

#include <algorithm>
#include <cstring>
#include <limits>

#include "device/host_memory.h"

namespace margay::device {
namespace {

using Use = BadRange::Use;

// A pageable source larger than this is not copied aside; the call waits, as it does on hardware.
constexpr u64 kMostStagedBytes = 1 << 20;

// Below this, writing zeros is quicker than faulting the pages in again.
constexpr u64 kLeastGivenBack = u64{256} << 20;

// One end of a transfer, found.
struct Rows {
  std::byte* first;
  u64 row_pitch;
  u64 slice_pitch;
  const machine::Allocation* allocation = nullptr;  // Null for pageable memory.

  std::byte* at(u64 row, u64 slice) const { return first + row * row_pitch + slice * slice_pitch; }
  bool pageable() const { return !allocation; }
  bool host_visible() const { return !allocation || allocation->host_visible(); }
};

bool is_empty(const Extent& extent) { return !extent.width || !extent.height || !extent.depth; }

// From the first byte to the last, saturating.
u64 span_of(const Region& region, const Extent& extent) {
  constexpr u128 kMost = std::numeric_limits<u64>::max();
  const u128 rows = std::min(kMost, u128{extent.height - 1} * region.row_pitch);
  const u128 slices = std::min(kMost, u128{extent.depth - 1} * region.slice_pitch);
  return std::min(kMost, rows + slices + extent.width);
}

[[noreturn]] void refuse(const BadRange& range) {
  throw Refusal(Status::InvalidValue, "cannot {} {} bytes at {:#x}",
                range.use == Use::Read ? "read" : "write", range.bytes, range.address)
      .about(range);
}

Rows find(const machine::Memory& memory, const Region& region, const Extent& extent, Use use) {
  const BadRange range{use, region.address, span_of(region, extent)};
  const machine::Allocation* allocation = memory.find(range.address);
  if (allocation && allocation->contains(range.address, range.bytes)) {
    return {allocation->bytes + (range.address - allocation->address), region.row_pitch,
            region.slice_pitch, allocation};
  }
  if (allocation || memory.is_device_address(range.address)) refuse(range);
  return {reinterpret_cast<std::byte*>(range.address), region.row_pitch, region.slice_pitch};
}

Rows validate(const machine::Memory& memory, const Region& region, const Extent& extent, Use use,
              bool on_device) {
  const Rows rows = find(memory, region, extent, use);
  const BadRange range{use, region.address, span_of(region, extent)};
  if (rows.pageable() && (on_device || !is_mapped(range.address, range.bytes))) refuse(range);
  return rows;
}

Rows packed(const std::vector<std::byte>& bytes, const Extent& extent) {
  return {const_cast<std::byte*>(bytes.data()), extent.width, extent.width * extent.height};
}

template <class Action>
void for_each_row(const Extent& extent, Action action) {
  for (u64 slice = 0; slice < extent.depth; ++slice) {
    for (u64 row = 0; row < extent.height; ++row) action(row, slice);
  }
}

// Programs clear buffers far larger than they use, or than the host has memory. The device's own
// pages read as zero once they are given back.
void fill_row(const Rows& to, std::byte* row, u64 bytes, int value) {
  const bool is_ours =
      to.allocation && to.allocation->kind != machine::Allocation::Kind::Registered;
  if (value == 0 && is_ours && bytes >= kLeastGivenBack) {
    const u64 page = getpagesize();
    const u64 head = -reinterpret_cast<u64>(row) % page;
    const u64 pages = (bytes - head) / page * page;
    if (madvise(row + head, pages, MADV_DONTNEED) == 0) {
      std::memset(row, 0, head);
      row += head + pages;
      bytes -= head + pages;
    }
  }
  std::memset(row, value, bytes);
}

void move_rows(const Rows& to, const Rows& from, const Extent& extent) {
  for_each_row(extent, [&](u64 row, u64 slice) {
    std::memmove(to.at(row, slice), from.at(row, slice), extent.width);
  });
}

}  // namespace

void submit_copy(Device& device, Stream& stream, Copy copy, Direction direction, Timing timing,
                 const Caller& caller) {
  if (is_empty(copy.extent)) return;
  const machine::Memory& memory = device.machine().memory;
  const Rows to = validate(memory, copy.to, copy.extent, Use::Write, direction.to_device);
  const Rows from = validate(memory, copy.from, copy.extent, Use::Read, direction.from_device);

  bool waits = to.host_visible() || from.host_visible();
  if (timing == Timing::Asynchronous) {
    const bool runs_now = !device.streams().capture_of(stream);
    waits =
        runs_now && (to.pageable() || (from.pageable() && copy.extent.bytes() > kMostStagedBytes));
    if (runs_now && from.pageable() && !waits) {
      copy.staged.resize(copy.extent.bytes());
      move_rows(packed(copy.staged, copy.extent), from, copy.extent);
    }
  }
  const Point end = device.streams().submit(stream, std::move(copy), caller);
  if (waits) device.synchronize(end);
}

void submit_fill(Device& device, Stream& stream, const Fill& fill, Timing timing,
                 const Caller& caller) {
  if (is_empty(fill.extent)) return;
  const Rows to = validate(device.machine().memory, fill.to, fill.extent, Use::Write, true);
  const Point end = device.streams().submit(stream, fill, caller);
  if (timing == Timing::Synchronous && to.host_visible()) device.synchronize(end);
}

void perform(const Copy& copy, const machine::Memory& memory) {
  const Rows from = copy.staged.empty() ? find(memory, copy.from, copy.extent, Use::Read)
                                        : packed(copy.staged, copy.extent);
  move_rows(find(memory, copy.to, copy.extent, Use::Write), from, copy.extent);
}

void perform(const Fill& fill, const machine::Memory& memory) {
  const Rows to = find(memory, fill.to, fill.extent, Use::Write);
  for_each_row(fill.extent, [&](u64 row, u64 slice) {
    fill_row(to, to.at(row, slice), fill.extent.width, fill.value);
  });
}

}  // namespace margay::device
