#pragma once

#include "machine/grid.h"

namespace margay::machine {

// A run of addresses in one space that a thread may touch, and where their bytes are kept.
struct Region {
  u64 begin = 0;
  u64 size = 0;
  std::byte* bytes = nullptr;
  bool writable = true;

  bool contains(u64 address, u32 length) const {
    return address - begin < size && length <= size - (address - begin);
  }
};

// Local memory interleaves the lanes word by word, so that one address across a warp is a row.
inline constexpr u32 kLocalWordStride = sizeof(Row);

template <class Offset>
[[gnu::always_inline]] inline Offset local_offset(Offset address, Offset lane) {
  return (address >> 2) * kLocalWordStride + lane * 4 + (address & 3);
}

// The region of a space that could hold the address; empty if there is none. `space` is not
// Generic.
[[gnu::always_inline]] inline Region region_at(Grid& grid, Block& block, Warp& warp,
                                               const Frame& frame, ir::Space space, u64 address) {
  switch (space) {
    case ir::Space::Shared:
      return {grid.shared_begin(), grid.shared_end() - grid.shared_begin(),
              block.shared.data() + grid.shared_begin()};
    case ir::Space::Local:
      return {0, frame.local_end, reinterpret_cast<std::byte*>(warp.local.data())};
    case ir::Space::Parameter:
      return {0, grid.parameters().size(), grid.parameters().data(), false};
    default: {
      const Allocation* allocation = grid.machine().memory.find(address);
      // Read once, since another block may be freeing it.
      std::byte* bytes = allocation ? allocation->bytes : nullptr;
      if (bytes == nullptr) return {};
      return {allocation->address, allocation->size, bytes,
              allocation->kind != Allocation::Kind::Constant};
    }
  }
}

// An address with its window, if any, taken off.
struct Place {
  ir::Space space;  // Never Generic.
  u64 address;

  static Place of(ir::Space space, u64 address) {
    if (space == ir::Space::Generic) space = ir::space_of(address);
    return {space, ir::window_of(space) != 0 ? static_cast<u32>(address) : address};
  }
  u64 generic() const { return u64{ir::window_of(space)} << 32 | address; }

  std::byte* in(const Region& region, u32 lane) const {
    const u64 offset = address - region.begin;
    return region.bytes + (space == ir::Space::Local ? local_offset<u64>(offset, lane) : offset);
  }
};

}  // namespace margay::machine
