#include <gtest/gtest.h>
#include <rapidcheck/gtest.h>

#include "machine/heap.h"

namespace margay::machine {
namespace {

using Kind = Allocation::Kind;

RC_GTEST_PROP(Memory, FindsEveryByteOfAnAllocationAndNoOther, (const std::vector<u16>& sizes)) {
  Memory memory;
  for (const u64 size : sizes) {
    const Allocation& made =
        *memory.allocate(size % 2 ? Kind::Device : Kind::Managed, size * 97 + 1);
    RC_ASSERT(memory.find(made.address) == &made);
    RC_ASSERT(memory.find(made.address + made.size - 1) == &made);
    RC_ASSERT(!memory.find(made.address + made.size));
    RC_ASSERT(!memory.find(made.address - 1));
    RC_ASSERT(memory.nearest(made.address - 1).value().address == made.address);
  }
}

TEST(Memory, RemembersWhatWasFreed) {
  Memory memory;
  const Allocation& made = *memory.allocate(Kind::Device, 100);
  const u64 address = made.address;
  memory.free(made);
  EXPECT_NE(memory.allocate(Kind::Device, 100)->address, address);
  EXPECT_EQ(memory.find(address), nullptr);
  EXPECT_TRUE(memory.nearest(address + 50).value().freed());
}

TEST(Memory, ReusesAddressesRatherThanRunOut) {
  Memory memory;
  for (int round = 0; round < 600; ++round) {
    const Allocation* made = memory.allocate(Kind::Device, u64{60} << 30);
    ASSERT_NE(made, nullptr);
    memory.free(*made);
  }
}

TEST(Memory, TellsApartRegisteredNeighbours) {
  Memory memory;
  std::array<std::byte, 64> host{};
  const Allocation* first = memory.adopt(Kind::Registered, host.data(), 32);
  const Allocation* second = memory.adopt(Kind::Registered, &host[32], 32);
  EXPECT_EQ(memory.adopt(Kind::Registered, &host[31], 2), nullptr);
  EXPECT_EQ(memory.find(reinterpret_cast<u64>(&host[31])), first);
  EXPECT_EQ(memory.find(reinterpret_cast<u64>(&host[32])), second);
}

RC_GTEST_PROP(Heap, IsWholeAgainOnceEverythingIsFreed, (const std::vector<u16>& sizes)) {
  Memory memory;
  Heap heap(memory);
  std::vector<u64> blocks;
  blocks.reserve(sizes.size());
  for (const u16 size : sizes) blocks.push_back(heap.allocate(size));
  for (const size_t parity : {1, 0}) {
    for (size_t i = parity; i < blocks.size(); i += 2) RC_ASSERT(heap.free(blocks[i]));
  }
  for (const u64 block : blocks) RC_ASSERT(!heap.free(block));
  RC_ASSERT(heap.allocate(heap.limit()) != 0U);
  RC_ASSERT(heap.allocate(1) == 0U);
}

}  // namespace
}  // namespace margay::machine
