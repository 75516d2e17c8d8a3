#include "device/code_choice.h"

#include <gtest/gtest.h>

namespace margay::device {
namespace {

using Entry = binary::FatbinEntry;

Entry ptx(u32 sm, Entry::Variant variant = {}) { return {Entry::Kind::Ptx, sm, variant}; }
Entry cubin(u32 sm) { return {Entry::Kind::Cubin, sm}; }

u32 arch_for(std::vector<Entry> entries, const Options& options = {}) {
  const binary::RegisteredFatbin fatbin{std::move(entries)};
  return choose_arch(options, {&fatbin, 1});
}

TEST(ChooseArch, IsAnH100WhereThatRunsTheProgram) {
  EXPECT_EQ(arch_for({}), 90);
  EXPECT_EQ(arch_for({cubin(75), ptx(75)}), 90);
  EXPECT_EQ(arch_for({cubin(120), cubin(90)}), 90);
  EXPECT_EQ(arch_for({ptx(90, Entry::Variant::Architecture)}), 90);
}

TEST(ChooseArch, OtherwiseFollowsTheProgram) {
  EXPECT_EQ(arch_for({cubin(80)}), 80);
  EXPECT_EQ(arch_for({cubin(120), ptx(120)}), 120);
  EXPECT_EQ(arch_for({cubin(75), ptx(75)}, {.isa = Isa::Sass}), 75);
}

TEST(ChooseArch, ObeysTheOption) { EXPECT_EQ(arch_for({ptx(75)}, {.arch = 86}), 86); }

TEST(LoadModule, FindsNothingWhereHardwareWouldNot) {
  EXPECT_EQ(load_module({{cubin(80), ptx(100)}}, {}, 90, "app"), nullptr);
  EXPECT_EQ(load_module({{ptx(90, Entry::Variant::Architecture)}}, {}, 100, "app"), nullptr);
}

}  // namespace
}  // namespace margay::device
