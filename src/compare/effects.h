#pragma once

#include <bitset>
#include <unordered_map>
#include <unordered_set>

#include "machine/grid.h"

namespace margay::compare {

using Differences = std::unordered_set<u64>;  // The addresses of bytes.

// What one run of a grid writes to global memory, kept so that it can be undone and redone.
class Effects final : public machine::Observer {
 public:
  explicit Effects(const machine::Memory& memory) : memory_(memory) {}

  bool wants_accesses() const override { return true; }
  void before_access(const machine::Site& site, const machine::Access& access) override;

  // Undoing is what records the results, so it comes before the rest.
  void undo();
  void redo() const;

  // What the run left in up to 8 bytes. Those that it did not write are as `other` found them, or
  // if neither run wrote them, as they are now.
  u64 result(u64 address, u32 bytes, const Effects& other) const;

  friend Differences differences(const Effects& first, const Effects& second);

 private:
  static constexpr u64 kChunk = 256;

  struct Chunk {
    std::bitset<kChunk> written;
    std::array<std::byte, kChunk> before;
    std::array<std::byte, kChunk> after;
  };

  std::byte* locate(u64 address) const;
  const Chunk* chunk_that_wrote(u64 address) const;
  static void for_each_written(auto& chunks, auto visit);

  const machine::Memory& memory_;
  std::unordered_map<u64, Chunk> chunks_;  // By first address.
};

}  // namespace margay::compare
