#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <numeric>

#include "rig.h"

namespace margay::machine {
namespace {

using testing::Each;

class Progression : public testing::TestWithParam<Settings> {
 protected:
  static Progress run(Rig& rig, u32 blocks, u32 threads) {
    rig.machine.settings = GetParam();
    return rig.launch(blocks, threads).advance();
  }
};

INSTANTIATE_TEST_SUITE_P(Schedules, Progression,
                         testing::Values(Settings{.threads = 1}, Settings{.threads = 3},
                                         Settings{.seed = 5}));

TEST_P(Progression, EveryThreadGetsALockThatItsOwnWarpContendsFor) {
  Rig rig(R"(
    Spin: atom.global.cas.b32 %r2, [%buffer], 0, 1; setp.ne.u32 %p, %r2, 0; @%p bra Spin;
    ld.volatile.global.u32 %r2, [%buffer+4]; add.u32 %r2, %r2, 1;
    st.volatile.global.u32 [%buffer+4], %r2;
    atom.global.exch.b32 %r2, [%buffer], 0;)");
  rig.machine.settings = GetParam();
  Grid& grid = rig.launch(6, 70);
  while (grid.advance() == Progress::Stalled) {
  }
  EXPECT_EQ(rig.words()[1], 420);
}

TEST_P(Progression, ABarrierAcrossTheGridStartsEveryBlock) {
  Rig rig(R"(
    bar.sync 0; setp.ne.u32 %p, %t, 0; @%p bra Wait;
    red.global.add.u32 [%buffer], 1;
    Spin: ld.acquire.gpu.global.u32 %r2, [%buffer]; setp.lt.u32 %p, %r2, 200; @%p bra Spin;
    Wait: bar.sync 0;)");
  EXPECT_EQ(run(rig, 200, 64), Progress::Finished);
}

TEST_P(Progression, ABarrierThatScansAFlagForEachBlockFills) {
  Rig rig(R"(
    st.volatile.global.u32 [%mine], 1;
    Again: mov.u32 %r2, 0; mov.u32 %r3, 0;
    Next: mad.wide.u32 %a0, %r3, 4, %buffer; ld.volatile.global.u32 %r4, [%a0];
    add.u32 %r2, %r2, %r4; add.u32 %r3, %r3, 1; setp.lt.u32 %p, %r3, 24; @%p bra Next;
    setp.lt.u32 %p, %r2, 24; @%p bra Again;)");
  rig.machine.settings = GetParam();
  EXPECT_EQ(rig.launch(24, 1).advance(u64{1} << 26), Progress::Finished);
}

TEST_P(Progression, ABarrierThatBacksOffFillsTheWholeDevice) {
  Rig rig(R"(
    red.global.add.u32 [%buffer], 1;
    Again: mov.u32 %r3, 0;
    Rest: add.u32 %r3, %r3, 1; setp.lt.u32 %p, %r3, 1000; @%p bra Rest;
    ld.volatile.global.u32 %r2, [%buffer]; setp.lt.u32 %p, %r2, 264; @%p bra Again;)");
  rig.machine.settings = GetParam();
  EXPECT_EQ(rig.launch(264, 1).advance(u64{1} << 27), Progress::Finished);
}

TEST_P(Progression, AWorkersExceptionReachesTheCaller) {
  struct Failing final : Observer {
    bool is_thread_safe() const override { return true; }
    void block_started(const Grid& /*grid*/, const Block& block) override {
      if (block.index >= 500) throw std::bad_alloc();
    }
  } failing;
  Rig rig("");
  rig.machine.settings = GetParam();
  Grid& grid = rig.launch(100000, 1);
  grid.attach(failing);
  EXPECT_THROW(grid.advance(), std::bad_alloc);
}

TEST_P(Progression, ALaneThatSpinsOnAPlainLoadLetsItsNeighbourRun) {
  Rig rig(R"(
    setp.ne.u32 %p, %t, 0; @%p bra Set;
    Spin: ld.global.u32 %r2, [%buffer]; setp.eq.u32 %q, %r2, 0; @%q bra Spin;
    Set: st.global.u32 [%buffer], 7;)");
  EXPECT_EQ(run(rig, 1, 2), Progress::Finished);
}

TEST_P(Progression, AGridThatWaitsForTheHostStallsAndThenFinishes) {
  Rig rig("Spin: ld.volatile.global.u32 %r2, [%buffer]; setp.eq.u32 %p, %r2, 0; @%p bra Spin;");
  rig.machine.settings = GetParam();
  Grid& grid = rig.launch(1000, 32);
  EXPECT_EQ(grid.advance(), Progress::Stalled);
  EXPECT_EQ(grid.resident_blocks().size(), 2 * GetParam().sm_count);
  rig.words()[0] = 1;
  EXPECT_EQ(grid.advance(), Progress::Finished);
}

TEST_P(Progression, ABarrierDoesNotWaitForThreadsThatExited) {
  Rig rig(R"(
    setp.ge.u32 %p, %t, 40; @%p exit;
    setp.ne.u32 %p, %t, 0; bar.red.popc.u32 %r2, 0, %p; st.global.u32 [%mine], %r2;)");
  EXPECT_EQ(run(rig, 1, 128), Progress::Finished);
  EXPECT_THAT(rig.words(40), Each(39));
}

TEST_P(Progression, WarpsAtDifferentBarriersAreADeadlock) {
  Rig rig("shr.u32 %r2, %t, 5; bar.sync %r2;");
  rig.machine.settings = GetParam();
  Grid& grid = rig.launch(1, 64);
  ASSERT_EQ(grid.advance(), Progress::Faulted);
  EXPECT_EQ(grid.fault().value().kind, Fault::Kind::Deadlock);
}

TEST_P(Progression, EachBlockRunsOnce) {
  Rig rig("red.global.add.u32 [%mine], 1;");
  EXPECT_EQ(run(rig, 1001, 3), Progress::Finished);
  EXPECT_THAT(rig.words(3003), Each(1));
  EXPECT_EQ(std::reduce(rig.words().begin(), rig.words().end()), 3003);
}

TEST(Grid, ABlockStartedEarlyDoesNotRunAgain) {
  Rig rig("atom.global.add.u32 %r2, [%buffer+400], 1; st.global.u32 [%mine], %r2;");
  Grid& grid = rig.launch(4, 1);
  grid.start_block(2);
  EXPECT_EQ(grid.advance(), Progress::Finished);
  EXPECT_THAT(rig.words(4), testing::ElementsAre(1, 2, 0, 3));
}

TEST(Grid, EndlessRecursionOverflowsTheStack) {
  Rig rig("call again;", 1, ".func again() { call again; ret; }\n");
  Grid& grid = rig.launch(1, 1);
  ASSERT_EQ(grid.advance(), Progress::Faulted);
  EXPECT_EQ(grid.fault().value().kind, Fault::Kind::StackOverflow);
}

}  // namespace
}  // namespace margay::machine
