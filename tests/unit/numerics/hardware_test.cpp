// margay's results against an H100's, which tools/hardware recorded as hashes.

#include <gtest/gtest.h>

#include <fstream>
#include <map>
#include <sstream>

#include "h100/instructions.h"
#include "h100/share_out.h"
#include "numerics/approximate.h"

namespace margay::numerics::h100 {
namespace {

// Each line is an instruction's name and then its hashes.
std::map<std::string, u64> recorded(const std::string& file_name, int column) {
  std::map<std::string, u64> hashes;
  std::ifstream file(MARGAY_TESTS_DIR "/unit/numerics/h100/" + file_name);
  for (std::string line; std::getline(file, line);) {
    std::istringstream fields(line);
    std::string name;
    fields >> name >> std::hex;
    for (int i = 0; i <= column; ++i) fields >> hashes[name];
  }
  return hashes;
}

TEST(H100, EveryInstructionAgreesOnEdgeAndAwkwardValues) {
  auto hashes = recorded("cases.txt", 0);
  EXPECT_EQ(hashes.size(), instructions().size());
  for (const Instruction& instruction : instructions()) {
    EXPECT_EQ(hash_of_cases(instruction), hashes[instruction.name]) << instruction.name;
  }
}

void expect_sweeps_agree(u32 chunks, int column) {
  const auto hashes = recorded("sweeps.txt", column);
  for (const Instruction& instruction : instructions()) {
    ASSERT_EQ(instruction.swept, hashes.contains(instruction.name)) << instruction.name;
    if (!instruction.swept) continue;
    std::atomic<u64> sum = 0;
    share_out(chunks, [&](const NextJob& next) {
      while (const auto chunk = next()) sum += hash_of_chunk(instruction, *chunk);
    });
    EXPECT_EQ(sum, hashes.at(instruction.name)) << instruction.name;
  }
}

TEST(H100, ApproximationsAgreeOnAMillionInputsEach) { expect_sweeps_agree(1, 0); }

// Slow: run with --gtest_also_run_disabled_tests.
TEST(H100, DISABLED_ApproximationsAgreeOnEveryInput) { expect_sweeps_agree(kChunks, 1); }

// The hashes cover these too, but say nothing of what went wrong.
TEST(H100, OnlyDoubleKeepsANanPayload) {
  const auto a = from_bits<double>(0x7ff0000000000001);
  const auto b = from_bits<double>(0xfff8000000000005);
  EXPECT_EQ(to_bits(add(a, 1.0)), 0x7ff8000000000001);
  EXPECT_EQ(to_bits(add(a, b)), to_bits(b));
  EXPECT_EQ(to_bits(div(a, b)), 0x7ff8000000000001);
  EXPECT_EQ(to_bits(fma(a, 1.0, b)), to_bits(b));
  EXPECT_EQ(to_bits(sqrt(-1.0)), 0xfff8000000000000);
  EXPECT_EQ(to_bits(add(from_bits<float>(0xffc00005), 1.0F)), 0x7fffffff);
}

TEST(H100, FlushingLooksAtTheResultRoundedToFullPrecision) {
  EXPECT_EQ(mul(0x1.fffffep-1F, 0x1p-126F), 0x1p-126F);
  EXPECT_EQ(mul_ftz(0x1.fffffep-1F, 0x1p-126F), 0);
  EXPECT_EQ(mul_ftz(0x1.fffffcp-1F, 0x1.000002p-126F), 0x1p-126F);
}

}  // namespace
}  // namespace margay::numerics::h100
