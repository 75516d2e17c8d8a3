#include "ptx/module.h"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <algorithm>
#include <cstring>

#include "texts.h"

namespace margay::ptx {
namespace {

using testing::ElementsAre;
using testing::FieldsAre;
using testing::Pair;
using Target = ir::Relocation::Target;

template <class T>
u32 index_of(const std::vector<T>& all, std::string_view name) {
  return std::ranges::find(all, name, &T::name) - all.begin();
}

template <class T>
std::vector<T> values_of(const std::vector<std::byte>& bytes) {
  std::vector<T> values(bytes.size() / sizeof(T));
  std::memcpy(values.data(), bytes.data(), bytes.size());
  return values;
}

class Sampler : public testing::Test {
 protected:
  const ir::Variable& variable(std::string_view name) const {
    return module->variables.at(index_of(module->variables, name));
  }

  std::shared_ptr<const Module> module = read_module(kSampler, "sampler");
  ir::FunctionId kernel = index_of(module->functions, "kernel");
};

TEST_F(Sampler, LaysOutKernelParametersByTheirOwnAlignment) {
  EXPECT_EQ(module->arch, 90);
  EXPECT_EQ(module->functions[kernel].max_threads, 64);
  EXPECT_THAT(
      module->functions[kernel].parameters,
      ElementsAre(FieldsAre("flag", 0, 1), FieldsAre("data", 8, 8), FieldsAre("rest", 16, 20)));
}

TEST_F(Sampler, ReadsInitialValues) {
  EXPECT_EQ(variable("grid").size, 24);
  EXPECT_THAT(values_of<s32>(variable("grid").initial), ElementsAre(1, -2, 0, 12));
  EXPECT_EQ(variable("scales").size, 12);
  EXPECT_THAT(values_of<float>(variable("scales").initial), ElementsAre(1, 0.5, -10));
  EXPECT_THAT(values_of<u8>(variable("packed").initial), ElementsAre(7, 0, 0x12));
  EXPECT_THAT(
      variable("packed").relocations,
      ElementsAre(FieldsAre(1, Target::Variable, index_of(module->variables, "scales"), 0, 1, 1)));
  EXPECT_THAT(
      variable("pointers").relocations,
      ElementsAre(FieldsAre(0, Target::Variable, index_of(module->variables, "grid"), 4, 0, 8),
                  FieldsAre(8, Target::Function, index_of(module->functions, "vprintf"), 0, 0, 8)));
}

TEST_F(Sampler, KnowsVariablesOfEveryKindWithoutLowering) {
  EXPECT_TRUE(variable("dynamic").dynamic);
  EXPECT_TRUE(variable("counter").managed);
  EXPECT_EQ(variable("tile").space, ir::Space::Shared);
  EXPECT_EQ(variable("tile").size, 64);
}

TEST_F(Sampler, KnowsWhichFunctionsPointersCanReach) {
  EXPECT_TRUE(module->functions[index_of(module->functions, "vprintf")].address_taken);
  EXPECT_FALSE(module->functions[index_of(module->functions, "helper")].address_taken);
}

TEST_F(Sampler, FollowsInliningOutwards) {
  const ir::Body body = module->lower(kernel);
  const ir::SourceLocation& inner = body.locations[body.instructions[4].location.value()];
  const ir::SourceLocation& middle = body.locations[inner.inlined_at.value()];
  EXPECT_THAT(inner, FieldsAre("/src/inner.h", 30, 7, "g", testing::_));
  EXPECT_THAT(middle, FieldsAre("/src/a \"b\".cu", 20, 5, "f_g", testing::_));
  EXPECT_THAT(body.locations[middle.inlined_at.value()],
              FieldsAre(testing::_, 10, 3, "", std::nullopt));
}

TEST_F(Sampler, GivesDebuggersLabelsAndSections) {
  const auto end = module->lower(kernel).instructions.size();
  EXPECT_THAT(module->labels(kernel), ElementsAre(Pair("again", 3), Pair("done", end)));
  const Section info = module->debug_data().at(0).sections.at(1);
  EXPECT_THAT(values_of<u32>(info.bytes), ElementsAre(0, 0xffff1234, 0, 0, 0, 0));
  EXPECT_THAT(info.references,
              ElementsAre(FieldsAre(0, 4, ".debug_str", 1, ""), FieldsAre(8, 8, "done", 0, "again"),
                          FieldsAre(16, 8, "tile", 0, "")));
}

TEST_F(Sampler, ReadsTheSameWithCrlfAndAByteOrderMark) {
  std::string saved = "\xef\xbb\xbf";
  for (const char c : kSampler) saved += c == '\n' ? "\r\n" : std::string(1, c);
  const auto texts = [&](const Module& from) {
    std::vector<std::string> all;
    for (const ir::Instruction& each : from.lower(kernel).instructions) all.push_back(each.text);
    return all;
  };
  EXPECT_EQ(texts(*read_module(saved, "saved")), texts(*module));
  EXPECT_THAT(texts(*module), testing::Contains("call.uni (b), helper, (a, %r1)"));
}

TEST(Linking, ResolvesExternalNamesAndKeepsInternalOnesApart) {
  const auto module = link_modules(
      {kHeader + ".extern .global .u32 total; .global .u32 own = 1; .weak .func f() { trap; }"
                 ".extern .func g(); .entry k() { call g; }",
       kHeader +
           ".visible .global .u32 total = 5; .global .u32 own = 2; .visible .func f() { ret; }"
           ".visible .func g() { ret; }"},
      "linked");
  ASSERT_EQ(module->variables.size(), 3);
  EXPECT_THAT(values_of<u32>(module->variables[0].initial), ElementsAre(5));
  ASSERT_EQ(module->functions.size(), 3);
  EXPECT_EQ(module->lower(0).instructions.at(0).text, "ret");
  EXPECT_TRUE(std::holds_alternative<ir::Call>(module->lower(2).instructions.at(0).ops.at(0)));
}

TEST(Lowering, GivesRowsOnlyToRegistersThatAreUsed) {
  const ir::Body body =
      lower_kernel(".reg .b64 %many<4000000000>; mov.b64 %many3999999999, {%r7, %r2};");
  EXPECT_EQ(body.rows, 4);
  std::vector<std::string> names;
  names.reserve(body.registers.size());
  for (const ir::Register& each : body.registers) names.push_back(each.name);
  EXPECT_THAT(names, ElementsAre("%r2", "%r7", "%many3999999999"));
}

TEST(Lowering, ScopesRegistersAndLabels) {
  const ir::Body body =
      lower_kernel("{ l: bra l; } { bra l; mov.b32 %r1, 1; .reg .b32 %r1; l: mov.b32 %r1, 2; }");
  EXPECT_EQ(std::get<ir::Jump>(body.instructions[0].ops[0]).target, 0);
  EXPECT_EQ(std::get<ir::Jump>(body.instructions[1].ops[0]).target, 3);
  EXPECT_EQ(body.registers.size(), 2);
}

TEST(Lowering, TakesOneOperationForTheCommonInstructions) {
  const ir::Body body = lower_kernel(
      "ld.param.u64 %rd1, [out]; cvta.to.global.u64 %rd1, %rd1; mov.u32 %r1, %tid.x;"
      "mad.lo.s32 %r1, %r1, 3, %r2; mul.wide.s32 %rd2, %r1, 4; add.s64 %rd1, %rd1, %rd2;"
      "cvt.s64.s32 %rd2, %r1; cvt.u64.u32 %rd2, %r1; cvt.u32.u64 %r1, %rd2; cvt.rn.f32.s32 %f1, "
      "%r1;"
      "setp.ge.s16 %p1, %h1, 5; setp.gtu.f32 %p1, %f1, %f2; selp.b64 %rd1, 1, %rd2, %p1;"
      "ld.global.nc.v4.f32 {%f1, %f2, %f3, %f4}, [%rd1+16]; ld.shared.s8 %r1, [%r2];"
      "fma.rn.ftz.f32 %f1, %f1, %f2, %f3; mov.b64 {%r1, %r2}, %rd1; st.u8 [%rd1], %h1;");
  for (const ir::Instruction& each : body.instructions) EXPECT_EQ(each.ops.size(), 1) << each.text;
}

}  // namespace
}  // namespace margay::ptx
