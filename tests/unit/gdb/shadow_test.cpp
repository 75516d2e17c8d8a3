#include <gmock/gmock.h>
#include <gtest/gtest.h>
#include <rapidcheck/gtest.h>

#include <set>

#include "binary/elf.h"
#include "gdb/shadow/cpp_name.h"
#include "gdb/shadow/die_reader.h"
#include "gdb/shadow/die_writer.h"
#include "gdb/shadow/flow.h"
#include "support/error.h"

namespace margay::gdb::shadow {
namespace {

using testing::ElementsAre;

TEST(CppName, SplitsOnlyOutsideBrackets) {
  // void a::Box<a::B>::put<2>(a::Box<a::B> const*, int (*)(int, int))
  const Signature signature = signature_of("_ZN1a3BoxINS_1BEE3putILi2EEEvPKS2_PFiiiE");
  EXPECT_THAT(signature.name.scopes, ElementsAre("a", "Box<a::B>"));
  EXPECT_EQ(signature.name.leaf, "put<2>");
  ASSERT_THAT(signature.parameters, ElementsAre("a::Box<a::B> const*", "int (*)(int, int)"));
  EXPECT_EQ(named_type_in(signature.parameters[0]).text(), "a::Box<a::B>");
}

TEST(CppName, KeepsOperatorsWhole) {
  EXPECT_EQ(signature_of("_ZNK1a1BclEi").name.leaf, "operator()");
  EXPECT_EQ(signature_of("_ZN1a1BlsEi").name.leaf, "operator<<");
  EXPECT_EQ(signature_of("_ZNK1a1BcvNS_1CEEv").name.leaf, "operator a::C");
  EXPECT_THAT(signature_of("_ZN1a1BptEv").name.scopes, ElementsAre("a", "B"));
  EXPECT_THAT(signature_of("_ZN9operators1fEv").name.scopes, ElementsAre("operators"));
}

TEST(CppName, KnowsLocalAndInternalNames) {
  EXPECT_TRUE(signature_of("_ZZ1fiE5count").name.is_local);
  EXPECT_TRUE(signature_of("_ZZNK1A1fEvENKUliE_clEi").name.is_local);
  EXPECT_EQ(signature_of("_ZN12_GLOBAL__N_11fEv").name.text(), "(anonymous namespace)::f");
  EXPECT_EQ(signature_of("_ZN12_INTERNAL_ab1a1fEv").name.text(), "a::f");
}

// Any jumps, each conditional, so that every instruction can be reached.
ir::Body random_body() {
  ir::Body body;
  body.instructions.resize(*rc::gen::inRange(1, 24));
  for (ir::Instruction& instruction : body.instructions) {
    if (*rc::gen::resize(100, rc::gen::inRange(0, 3)) != 0) continue;
    instruction.guard = ir::Guard{};
    instruction.ops = {ir::Jump{*rc::gen::inRange<u32>(0, body.instructions.size())}};
  }
  return body;
}

// Every fact that some path brings to each instruction.
std::vector<std::set<u32>> facts_on_all_paths(const ir::Body& body, u32 initial,
                                              const std::map<u32, u32>& set_by) {
  std::vector<std::set<u32>> facts(body.instructions.size());
  std::vector<std::pair<u32, u32>> pending{{0, initial}};
  while (!pending.empty()) {
    auto [at, fact] = pending.back();
    pending.pop_back();
    if (at == facts.size() || !facts[at].insert(fact).second) continue;
    if (set_by.contains(at)) fact = set_by.at(at);
    pending.emplace_back(at + 1, fact);
    for (const ir::Op& op : body.instructions[at].ops) {
      pending.emplace_back(std::get<ir::Jump>(op).target, fact);
    }
  }
  return facts;
}

RC_GTEST_PROP(FlowGraph, HoldsAFactExactlyWhereAllPathsAgree, ()) {
  const ir::Body body = random_body();
  const u32 size = body.instructions.size();
  std::map<u32, u32> set_by;
  std::vector<FlowGraph::Event> events;
  for (u32 at = 0; at < size; ++at) {
    if (const u32 fact = *rc::gen::resize(100, rc::gen::inRange(0U, 10U)); fact < 3) {
      events.push_back({at, true, set_by[at] = fact});
    }
  }
  std::vector<u32> followed(size, FlowGraph::kNothing);
  for (const auto& [span, fact] : FlowGraph(body).follow({0, size}, 0, events)) {
    std::fill(followed.begin() + span.begin, followed.begin() + span.end, fact);
  }

  const std::vector<std::set<u32>> expected = facts_on_all_paths(body, 0, set_by);
  for (u32 at = 0; at < size; ++at) {
    RC_ASSERT(followed[at] ==
              (expected[at].size() == 1 ? *expected[at].begin() : FlowGraph::kNothing));
  }
}

DebugSections sample_sections() {
  DieTree tree;
  Die& unit = tree.add(nullptr, DW_TAG_compile_unit, {{DW_AT_low_pc, Address{0}}});
  Die& type = tree.add(&unit, DW_TAG_base_type, {{DW_AT_name, std::string("int")}});
  Die& scope = tree.add(&unit, DW_TAG_subprogram, {{DW_AT_ranges, RangeList{{16, 48}}}});
  tree.add(&scope, DW_TAG_variable,
           {{DW_AT_type, &type},
            {DW_AT_const_value, s64{-65}},
            {DW_AT_location, LocationList{{{16, 32}, {{DW_OP_breg7, 200}, {DW_OP_deref}}}}}});
  DieWriter dies;
  dies.add_unit(unit);
  ElfWriter writer;
  dies.finish(writer);

  const std::vector<u8> image = writer.finish();
  const binary::ElfFile elf(image);
  DebugSections sections;
  for (const Elf64_Shdr& section : elf.sections()) {
    if (section.sh_type != SHT_PROGBITS) continue;
    const binary::Bytes bytes = elf.contents(section);
    sections.contents[std::string(elf.name(section))].assign(bytes.begin(), bytes.end());
  }
  return sections;
}

TEST(Dies, LibdwReadsWhatWasWritten) {
  DieTree tree;
  const Die& variable = *read_units(sample_sections(), tree).at(0).root->subtree().back();
  EXPECT_EQ(variable.type()->name(), "int");
  EXPECT_EQ(*variable.find<s64>(DW_AT_const_value), -65);
  EXPECT_EQ(variable.find<LocationList>(DW_AT_location)->at(0).expression,
            (Expression{{DW_OP_breg7, 200}, {DW_OP_deref}}));
  EXPECT_EQ(variable.parent->find<RangeList>(DW_AT_ranges)->at(0).end, 48U);
}

TEST(Dies, AnyDamagedByteIsReadOrRefused) {
  const DebugSections sound = sample_sections();
  u32 refused = 0;
  for (const auto& [name, bytes] : sound.contents) {
    for (size_t at = 0; at < bytes.size(); ++at) {
      for (const u8 damage : {0x00, 0x01, 0x13, 0x7f, 0xff}) {
        DebugSections damaged = sound;
        damaged.contents[name][at] = damage;
        DieTree tree;
        try {
          read_units(damaged, tree);
        } catch (const Error& error) {
          EXPECT_THAT(error.what(), testing::HasSubstr("malformed"));
          ++refused;
        }
      }
    }
  }
  EXPECT_GT(refused, 100U);
}

}  // namespace
}  // namespace margay::gdb::shadow
