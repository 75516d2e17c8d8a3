// Loads and stores in every pattern that has a quick path, against plain copies.

#include <fmt/core.h>
#include <gtest/gtest.h>
#include <rapidcheck/gtest.h>

#include <algorithm>
#include <random>

#include "rig.h"

namespace margay::machine {
namespace {

// The buffer: each lane's offset, then the source, then the destination.
constexpr u32 kArea = 1024;
constexpr u32 kSource = 128;
constexpr u32 kDestination = kSource + kArea;
constexpr u32 kWords = (kDestination + kArea) / 4;

struct Width {
  u32 bytes;
  const char* type;
  const char* registers;
};
constexpr std::array<Width, 5> kWidths = {{{1, "u8", "%r4"},
                                           {2, "u16", "%r4"},
                                           {4, "u32", "%r4"},
                                           {8, "v2.u32", "{%r4, %r5}"},
                                           {16, "v4.u32", "{%r4, %r5, %r6, %r7}"}}};

std::vector<u32> random_offsets(std::mt19937& random, u32 bytes) {
  const u32 pattern = random() % 4;
  const u32 start = random() % 32;
  std::vector<u32> offsets(kWarpSize);
  for (u32 lane = 0; lane < kWarpSize; ++lane) {
    const std::array<u32, 4> slots = {start, start + lane, lane / 8 * 5, u32(random() % 64)};
    offsets[lane] = slots[pattern] * bytes;
  }
  return offsets;
}

// Copies each lane's datum from the source to the destination, by way of another space.
std::string copy_through(const std::string& space, bool generic, Width width, LaneMask lanes) {
  return fmt::format(
      R"(.{0} .align 16 .b8 staging[{1}];
      ld.global.u32 %r2, [%mine]; cvt.u64.u32 %a0, %r2; add.u64 %a1, %buffer, %a0;
      mov.u64 %a2, staging; {2} add.u64 %a2, %a2, %a0;
      shr.u32 %r3, {3}, %t; and.b32 %r3, %r3, 1; setp.ne.u32 %p, %r3, 0;
      @%p ld.global.{4} {5}, [%a1+{6}]; @%p st{8}.{4} [%a2], {5};
      mov.u32 %r4, 0; mov.u32 %r5, 0; mov.u32 %r6, 0; mov.u32 %r7, 0;
      @%p ld{8}.{4} {5}, [%a2]; @%p st.{4} [%a1+{7}], {5};)",
      space, kArea, generic ? "cvta." + space + ".u64 %a2, %a2;" : "", lanes, width.type,
      width.registers, kSource, kDestination, generic ? "" : "." + space);
}

struct SeesAccesses : Observer {
  bool wants_accesses() const override { return true; }
};

RC_GTEST_PROP(Access, CopiesExactlyTheBytesOfActiveLanes, (u32 seed, bool generic, bool observed)) {
  std::mt19937 random(seed);
  const Width width = kWidths[random() % kWidths.size()];
  const LaneMask lanes = random() % 2 == 0 ? kAllLanes : random();
  Rig rig(copy_through(random() % 2 == 0 ? "shared" : "local", generic, width, lanes), kWords);
  std::ranges::generate(rig.words(), std::ref(random));
  const std::vector<u32> offsets = random_offsets(random, width.bytes);
  std::ranges::copy(offsets, rig.words().begin());

  std::vector<u32> expected = rig.words(kWords);
  auto* const bytes = reinterpret_cast<std::byte*>(expected.data());
  for (const u32 lane : EachLane(lanes)) {
    std::memcpy(bytes + kDestination + offsets[lane], bytes + kSource + offsets[lane], width.bytes);
  }
  Grid& grid = rig.launch(1, kWarpSize);
  SeesAccesses observer;
  if (observed) grid.attach(observer);
  RC_ASSERT(grid.advance() == Progress::Finished);
  RC_ASSERT(rig.words(kWords) == expected);
}

RC_GTEST_PROP(Access, FaultsInExactlyTheLaneThatIsOneStepOutside, (u32 seed, bool below)) {
  std::mt19937 random(seed);
  const Width width = kWidths[random() % kWidths.size()];
  Rig rig(fmt::format("ld.global.s32 %a0, [%mine]; add.u64 %a1, %buffer, %a0; st.{} [%a1], {};",
                      width.type, width.registers),
          kArea / 4);
  std::ranges::copy(random_offsets(random, width.bytes), rig.words().begin());
  const u32 culprit = random() % kWarpSize;
  const s32 offset = below ? -static_cast<s32>(width.bytes) : kArea;
  rig.words()[culprit] = offset;
  const std::vector<u32> before = rig.words(kArea / 4);

  Grid& grid = rig.launch(1, kWarpSize);
  RC_ASSERT(grid.advance() == Progress::Faulted);
  const Fault& fault = grid.fault().value();
  RC_ASSERT(fault.kind == Fault::Kind::OutOfBounds);
  RC_ASSERT(fault.lanes == lane_bit(culprit));
  RC_ASSERT(fault.access.value().address == rig.buffer().address + offset);
  RC_ASSERT(rig.words(kArea / 4) == before);
}

Fault::Kind fault_of(const std::string& body) {
  Rig rig(body);
  Grid& grid = rig.launch(1, kWarpSize);
  grid.advance();
  return grid.fault().value().kind;
}

TEST(Access, NamesWhatWentWrong) {
  using enum Fault::Kind;
  EXPECT_EQ(fault_of("ld.global.u32 %r2, [%mine+2];"), Misaligned);
  EXPECT_EQ(fault_of("mov.u64 %a0, 0; ld.u32 %r2, [%a0];"), InvalidAddress);
  EXPECT_EQ(fault_of(".shared .b32 one; mov.u32 %r2, one; st.shared.u32 [%r2+4], 1;"), OutOfBounds);
  EXPECT_EQ(fault_of(".local .b32 one; mov.u32 %r2, one; ld.local.u32 %r2, [%r2+64];"),
            OutOfBounds);
  // Only the high word is wrong, and only in the last lane.
  EXPECT_EQ(fault_of("setp.eq.u32 %p, %t, 31; @%p add.u64 %mine, %mine, 0x100000000;"
                     "ld.global.u32 %r2, [%mine];"),
            OutOfBounds);
}

TEST(Access, WithoutExactBoundsPaddingHoldsWhatWasStored) {
  Rig rig("st.global.u32 [%mine+128], %t; ld.global.u32 %r2, [%mine+128]; st.u32 [%mine], %r2;",
          32);
  ASSERT_EQ(rig.launch(1, kWarpSize, false).advance(), Progress::Finished);
  EXPECT_EQ(rig.words()[31], 31);
}

}  // namespace
}  // namespace margay::machine
