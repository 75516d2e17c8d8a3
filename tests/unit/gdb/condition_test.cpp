#include <gtest/gtest.h>
#include <rapidcheck.h>

#include <bit>

#include "gdb/condition/arithmetic.h"
#include "gdb/condition/evaluator.h"

namespace margay::gdb::condition {
namespace {

using machine::kAllLanes;
using machine::kWarpSize;
using machine::LaneMask;

// Address n holds column n. No other can be read.
struct Columns final : Lanes {
  u64 frame_address() const override { return 0; }
  LaneMask load(LaneMask lanes, u64 address, u32 /*size*/, Words& words) const override {
    if (address >= columns.size()) return 0;
    words = columns[address];
    return lanes;
  }
  LaneMask gather(LaneMask /*lanes*/, u32 /*size*/, Words& /*words*/) const override { return 0; }

  std::array<Words, 3> columns{};
};

Operand variable(u64 address, Type type) { return {{{Op::Constant8, address}}, type, true}; }

LaneMask qualifying(Operand condition, const Columns& source) {
  Code code = truth_of(std::move(condition)).code;
  code.push_back({Op::End});
  return Evaluator(encode(code)).qualifying(source, kAllLanes);
}

TEST(Condition, AgreesWithTheHostCompilerInEveryLane) {
  EXPECT_TRUE(rc::check([](std::array<s16, kWarpSize> as, std::array<u32, kWarpSize> bs) {
    Columns source;
    const auto real_in = [&](u32 lane) { return static_cast<float>(bs[lane] % 64) / 3; };
    for (u32 lane = 0; lane < kWarpSize; ++lane) {
      source.columns[0][lane] = static_cast<u16>(as[lane]);
      source.columns[1][lane] = bs[lane];
      source.columns[2][lane] = std::bit_cast<u32>(real_in(lane));
    }
    const auto where = [&](auto holds) {
      LaneMask lanes = 0;
      for (u32 lane = 0; lane < kWarpSize; ++lane) {
        if (holds(as[lane], bs[lane], real_in(lane))) lanes |= machine::lane_bit(lane);
      }
      return lanes;
    };
    const Operand a = variable(0, {.size = 2});
    const Operand b = variable(1, {.is_signed = false});
    const Operand x = variable(2, kFloat);
    const Operand seven = constant(7, kInt);

    RC_ASSERT(qualifying(apply("<", a, b), source) ==
              where([](u32 a, u32 b, float) { return a < b; }));
    RC_ASSERT(qualifying(apply(">=", apply("%", a, seven), apply('-', convert(x, kInt))), source) ==
              where([](int a, u32, float x) { return a % 7 >= -static_cast<int>(x); }));
    RC_ASSERT(qualifying(apply("==", apply("*", apply("/", x, seven), seven), x), source) ==
              where([](int, u32, float x) { return x / 7 * 7 == x; }));
    RC_ASSERT(qualifying(apply("||", apply("&&", apply("&", b, seven), apply(">", x, a)),
                               apply('!', apply(">>", a, seven))),
                         source) ==
              where([](int a, u32 b, float x) { return ((b & 7) && x > a) || !(a >> 7); }));
  }));
}

TEST(Condition, LeavesDoubtfulLanesToGdb) {
  Columns source;
  source.columns[0].fill(1);
  source.columns[0][4] = 0;
  const Operand zero_in_lane_4 = variable(0, kInt);
  const Operand unreadable = variable(9, kInt);

  EXPECT_EQ(qualifying(apply("/", constant(0, kInt), zero_in_lane_4), source), 1U << 4);
  EXPECT_EQ(qualifying(apply("&&", apply('!', zero_in_lane_4), unreadable), source), 1U << 4);
  for (const char* malformed : {"", "\x02\x27", "\x22", "\x21\x7f\x7f", "\x7e\x27"}) {
    EXPECT_EQ(Evaluator(malformed).qualifying(source, 0xff), 0xffU);
  }
}

}  // namespace
}  // namespace margay::gdb::condition
