#include "compare/effects.h"

namespace margay::compare {

// Null in an allocation's padding, and once it is freed.
std::byte* Effects::locate(u64 address) const {
  const machine::Allocation* allocation = memory_.find(address);
  return allocation ? allocation->bytes + (address - allocation->address) : nullptr;
}

void Effects::for_each_written(auto& chunks, auto visit) {
  for (auto& [first, chunk] : chunks) {
    for (u64 i = 0; i < kChunk; ++i) {
      if (chunk.written[i]) visit(first + i, chunk.before[i], chunk.after[i]);
    }
  }
}

void Effects::before_access(const machine::Site& site, const machine::Access& access) {
  if (access.kind == machine::AccessKind::Read) return;
  for (const u32 lane : machine::EachLane(site.lanes)) {
    const u64 address = access.addresses[lane];
    if (ir::space_of(address) != ir::Space::Global) continue;
    Chunk& chunk = chunks_[address / kChunk * kChunk];
    for (u64 at = address; at < address + access.bytes; ++at) {
      const std::byte* byte = chunk.written[at % kChunk] ? nullptr : locate(at);
      if (byte == nullptr) continue;
      chunk.written.set(at % kChunk);
      chunk.before[at % kChunk] = *byte;
    }
  }
}

void Effects::undo() {
  for_each_written(chunks_, [&](u64 address, std::byte before, std::byte& after) {
    if (std::byte* byte = locate(address)) after = std::exchange(*byte, before);
  });
}

void Effects::redo() const {
  for_each_written(chunks_, [&](u64 address, std::byte /*before*/, std::byte after) {
    if (std::byte* byte = locate(address)) *byte = after;
  });
}

const Effects::Chunk* Effects::chunk_that_wrote(u64 address) const {
  const auto found = chunks_.find(address / kChunk * kChunk);
  return found != chunks_.end() && found->second.written[address % kChunk] ? &found->second
                                                                           : nullptr;
}

u64 Effects::result(u64 address, u32 bytes, const Effects& other) const {
  u64 value = 0;
  for (u64 at = address + bytes; at-- > address;) {
    const std::byte* byte = locate(at);
    if (const Chunk* mine = chunk_that_wrote(at)) {
      byte = &mine->after[at % kChunk];
    } else if (const Chunk* theirs = other.chunk_that_wrote(at)) {
      byte = &theirs->before[at % kChunk];
    }
    value = value << 8 | (byte ? std::to_integer<u64>(*byte) : 0);
  }
  return value;
}

Differences differences(const Effects& first, const Effects& second) {
  Differences addresses;
  const auto compare = [&](const Effects& one, const Effects& other) {
    Effects::for_each_written(one.chunks_, [&](u64 address, std::byte, std::byte after) {
      if (other.result(address, 1, one) != std::to_integer<u64>(after)) addresses.insert(address);
    });
  };
  compare(first, second);
  compare(second, first);
  return addresses;
}

}  // namespace margay::compare
