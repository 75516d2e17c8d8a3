#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <cstdlib>
#include <random>

#include "ir/flow.h"
#include "ir/rows.h"
#include "support/error.h"
#include "texts.h"

namespace margay::ptx {
namespace {

using testing::HasSubstr;

// What the machine takes on trust from a front end.
void check_well_formed(const ir::Body& body) {
  for (const ir::Instruction& instruction : body.instructions) {
    for (const u32 target : jump_targets(instruction)) ASSERT_LE(target, body.instructions.size());
    for (const ir::Op& op : instruction.ops) {
      const auto [read, written] = rows_used(op);
      for (const ir::Row row : read) ASSERT_LT(row.index, body.rows);
      for (const ir::Row row : written) ASSERT_LT(row.index, body.rows);
      if (const auto* load = std::get_if<ir::Load>(&op)) {
        ASSERT_EQ(load->results.size(), (load->bytes + 3) / 4) << instruction.text;
      } else if (const auto* store = std::get_if<ir::Store>(&op)) {
        ASSERT_EQ(store->data.size(), (store->bytes + 3) / 4) << instruction.text;
      }
    }
  }
}

// Empty if the text is accepted.
std::string error_in(const std::string& text) {
  try {
    const auto module = read_module(text, "t");
    for (u32 id = 0; id < module->functions.size(); ++id) check_well_formed(module->lower(id));
    module->debug_data();
  } catch (const Error& error) {
    return error.what();
  }
  return "";
}

TEST(MalformedPtx, IsNamedWithItsPlace) {
  const std::vector<std::pair<std::string, std::string>> cases{
      {"", "line 1, column 1: expected '.version', but the text ends"},
      {".version 8.0\n.target sm_90\n.address_size 32",
       "line 3, column 15: expected '.address_size 64'"},
      {kHeader + ".entry k() {\n ret;", "line 4, column 12: this '{' is never closed"},
      {kHeader + "  /* note", "line 4, column 3: this comment is never closed"},
      {kHeader + ".file 1 \"a.cu\n", "line 4, column 9: this string is never closed"},
      {kHeader + "\x7f"
                 "ELF",
       "line 4, column 1: unexpected byte 0x7f"},
      {kHeader + ".global .u33 x;", "line 4, column 9: '.u33' is not a type"},
      {kHeader + ".global .align 3 .u8 x;", "column 16: an alignment is a power of two"},
      {kHeader + ".global .u8 x[1] = {1, 2};", "column 24: there are more initial values"},
      {kHeader + ".global .u64 x = y;", "column 18: 'y' is not declared"},
      {kHeader + ".global .u8 x[1 << 30][1 << 40];", "column 13: 'x' is past the limit"},
      {kHeader + ".func f() {}\n.func f() {}", "line 5, column 7: 'f' is defined twice"},
      {kHeader + ".section .debug_info { .b7 1 }", "column 24: expected a label, or data"},
      {kernel_of("add.s32 %r1, %r2, %r8;"), "line 7, column 19: '%r8' is not declared"},
      {kernel_of("add.s32 %r1, %r2;"), "line 7, column 1: add needs more operands"},
      {kernel_of("add.s32 %r1, %r2, %r3\nret;"),
       "line 8, column 1: expected ',' or ';', not 'ret'"},
      {kernel_of("add.s64 %rd1, %r2, 1;"), "column 15: '%r2' has the wrong type"},
      {kernel_of("add.s32 %rd1, %r2, 1;"), "column 9: '%rd1' is too wide"},
      {kernel_of("mov.b32 5, %r1;"), "column 9: expected a register"},
      {kernel_of("mov.b32 %r1, 0f123;"), "column 14: this number is malformed"},
      {kernel_of("mov.b32 %r1, 1 / 0;"), "column 16: '/' has no value"},
      {kernel_of("@%r1 ret;"), "column 2: '%r1' has the wrong type"},
      {kernel_of("bra nowhere;"), "column 5: 'nowhere' is not a label"},
      {kernel_of("a: a: ret;"), "column 4: 'a' is declared twice"},
      {kernel_of("ld.v2.u32 {%r1}, [%rd1];"), "column 11: expected a vector of 2"},
      {kernel_of("call k;"), "column 6: 'k' is not a device function"},
      {kernel_of(".local .b8 a[300000], b[300000];"), "column 23: local variables take more than"},
  };
  for (const auto& [text, message] : cases) EXPECT_THAT(error_in(text), HasSubstr(message)) << text;
}

TEST(MalformedPtx, CannotNestWithoutLimit) {
  const auto deep = [](char c) { return std::string(1'000'000, c); };
  for (const std::string& statement :
       {deep('{') + deep('}'), "mov.b32 %r1, " + deep('('), "mov.b32 %r1, " + deep('-'),
        "ld.u32 %r1, " + deep('{') + deep('}')}) {
    EXPECT_THAT(error_in(kernel_of(statement)), HasSubstr("nested too deeply"));
  }
}

TEST(UnmodelledPtx, LoadsAndStopsByNameWhereItStands) {
  const std::vector<std::pair<std::string, std::string>> cases{
      {"frobnicate.b32 %r1;", "the instruction frobnicate"},
      {"tex.2d.v4.f32.f32 {%f1, %f2, %f3, %f4}, [%rd1, {%f1, %f2}];", "the instruction tex"},
      {"add.quickly.s32 %r1, %r2, %r3;", "the modifier .quickly of add"},
      {"add.ftz.s32 %r1, %r2, %r3;", "the modifier .ftz of add"},
      {"min.f32 %f1, %f2, %f3, %f4;", "min with 4 operands"},
      {"cvt.rn.satfinite.e2m1x2.f32 %h1, %f1, %f2;", "cvt.rn.satfinite.e2m1x2.f32"},
      {"sin.approx.f64 %rd1, %rd2;", "this combination of types"},
      {"barrier.cluster.arrive;", "the modifier .cluster of barrier"},
      {"mov.u32 %r1, %cluster_ctarank;", "the special register %cluster_ctarank"},
  };
  for (const auto& [statement, reason] : cases) {
    const ir::Body body = lower_kernel("@%p1 " + statement + " ret;");
    ASSERT_EQ(body.instructions.at(0).ops.size(), 1) << statement;
    EXPECT_THAT(std::get<ir::Unsupported>(body.instructions[0].ops[0]).reason, HasSubstr(reason));
    EXPECT_TRUE(body.instructions[0].guard);
  }
}

// Deletes, repeats, moves or garbles a short stretch.
void mutate(std::string& text, std::mt19937& random) {
  const size_t at = random() % text.size();
  const size_t length = 1 + random() % 8;
  const std::string other = text.substr(random() % text.size(), length);
  switch (random() % 4) {
    case 0: text.erase(at, length); break;
    case 1: text.insert(at, other); break;
    case 2: text.replace(at, length, other); break;
    default: text[at] = static_cast<char>(random());
  }
}

// MARGAY_MUTATIONS makes it run for longer.
TEST(MutatedPtx, GivesABodyOrAnErrorWithItsPlace) {
  ASSERT_EQ(error_in(kSampler), "");
  const char* const wanted = std::getenv("MARGAY_MUTATIONS");
  std::mt19937 random(1);
  int accepted = 0;
  for (int left = wanted != nullptr ? std::stoi(wanted) : 5000; left > 0; --left) {
    std::string text = kSampler;
    for (u32 count = 1 + random() % 2; count > 0; --count) mutate(text, random);
    const std::string error = error_in(text);
    ASSERT_FALSE(HasFailure()) << text;
    ASSERT_TRUE(error.empty() || error.starts_with("t: PTX line ")) << error;
    accepted += error.empty() ? 1 : 0;
  }
  EXPECT_GT(accepted, 100);  // So the mutations reach past the parser.
}

}  // namespace
}  // namespace margay::ptx
