// The lane functions that are written for speed, against the plain way to say the same.

#include "ir/meanings.h"

#include <gtest/gtest.h>
#include <rapidcheck/gtest.h>

#include <set>

namespace margay::ir::lane {
namespace {

Wide split(u64 x) { return std::bit_cast<Wide>(x); }
u64 whole(Wide x) { return std::bit_cast<u64>(x); }

// Words that are often equal, or on the edge of a carry.
u32 word() {
  return *rc::gen::oneOf(rc::gen::element<u32>(0, 1, 0x7fffffff, 0x80000000, ~0U),
                         rc::gen::resize(rc::kNominalSize, rc::gen::arbitrary<u32>()));
}
u64 long_word() { return u64{word()} << 32 | word(); }

RC_GTEST_PROP(Halves, AddAndCompareAsWholeNumbers, ()) {
  const u64 a = long_word();
  const u64 b = long_word();
  RC_ASSERT(whole(integer::add_wide(split(a), split(b))) == a + b);
  RC_ASSERT(whole(integer::sub_wide(split(a), split(b))) == a - b);
  RC_ASSERT(compare::equal_wide(split(a), split(b)) == (a == b));
  RC_ASSERT(compare::less_wide<u32>(split(a), split(b)) == (a < b));
  RC_ASSERT(compare::less_equal_wide<s32>(split(a), split(b)) ==
            (static_cast<s64>(a) <= static_cast<s64>(b)));
}

RC_GTEST_PROP(Halves, ShiftAsWholeNumbersAtEveryDistance, ()) {
  const u64 a = long_word();
  for (u32 n = 0; n < 100; ++n) {
    RC_ASSERT(whole(bits::shift_left_wide(split(a), n)) == static_cast<u64>(u128{a} << n));
    RC_ASSERT(whole(bits::shift_right_wide<u32>(split(a), n)) == static_cast<u64>(u128{a} >> n));
    RC_ASSERT(whole(bits::shift_right_wide<s32>(split(a), n)) ==
              static_cast<u64>(s128{static_cast<s64>(a)} >> n));
  }
  RC_ASSERT(whole(bits::shift_left_wide(split(a), ~0U)) == 0U);
}

RC_GTEST_PROP(Division, ThroughDoublesIsExact, ()) {
  const u32 b = std::max(word() >> word() % 32, 1U);
  const u32 a = word() / b * b - word() % 2;  // At a multiple, or just short of one.
  const s64 signed_a = static_cast<s32>(a);
  const s64 signed_b = static_cast<s32>(b);
  RC_ASSERT(integer::div(a, b) == a / b);
  RC_ASSERT(integer::div<s32>(a, b) == static_cast<u32>(signed_a / signed_b));
  RC_ASSERT(integer::rem<s32>(a, b) == static_cast<u32>(signed_a % signed_b));
}

TEST(Logic3, GivesItsTableForTheThreeColumns) {
  for (u32 table = 0; table < 256; ++table) {
    EXPECT_EQ(bits::logic3(0xf0f0f0f0, 0xcccccccc, 0xaaaaaaaa, table), table * 0x01010101);
  }
}

struct Census {
  template <auto Function>
  void define(Meaning meaning) {
    repeats += seen.insert(meaning).second ? 0 : 1;
  }

  std::set<Meaning> seen;
  int repeats = 0;
};

TEST(Catalogue, GivesEachMeaningOneFunction) {
  Census census;
  define_meanings(census);
  EXPECT_EQ(census.repeats, 0);
  for (const Meaning meaning : census.seen) EXPECT_TRUE(is_defined(meaning));
  EXPECT_FALSE(is_defined({Opcode::Sqrt, Type::U32}));
}

}  // namespace
}  // namespace margay::ir::lane
