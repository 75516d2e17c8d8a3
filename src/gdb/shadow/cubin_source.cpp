#include <cstring>

#include "gdb/shadow/register_map.h"
#include "gdb/shadow/unwind_table.h"
#include "sass/module.h"
#include "support/error.h"

namespace margay::gdb::shadow {
namespace {

// Decoding finds the branches, which make for fewer and better breakpoints and steps. Optimised
// code can do without, and past this size would keep gdb waiting for seconds.
constexpr u64 kMostOptionalBytes = u64{50'000} * kInstructionBytes;

constexpr std::array<std::string_view, 6> kDebugSections{
    ".debug_info", ".debug_abbrev", ".debug_loc", ".debug_str", ".debug_ranges", ".debug_line"};

// The most that any architecture has.
constexpr std::array<std::pair<std::string_view, u32>, 4> kRegisterFiles{
    {{"R", 255}, {"UR", 255}, {"P", 7}, {"UP", 7}}};

class CubinSource final : public Source {
 public:
  explicit CubinSource(const sass::Module& module) : module_(module), cubin_(module.cubin()) {
    for (const auto& [index, section] : cubin_.code()) code_bytes_ += section.bytes.size();
  }

  std::vector<std::string_view> contents() const override {
    return {{reinterpret_cast<const char*>(cubin_.image().data()), cubin_.image().size()}};
  }

  ir::Body body(ir::FunctionId function) const override {
    if (module_.debug || !cubin_.placement(function).section) return module_.lower(function);
    sass::Lines lines = module_.lines(function);
    if (!lines.locations.empty() && code_bytes_ <= kMostOptionalBytes) {
      return module_.lower(function);
    }
    ir::Body body;
    body.locations = std::move(lines.locations);
    for (const std::optional<u32> location : lines.of_instruction) {
      body.instructions.push_back({.location = location});
    }
    return body;
  }

  std::set<RegisterName> register_names(std::span<const Outline> /*functions*/) const override {
    std::set<RegisterName> names;
    for (const auto& [family, count] : kRegisterFiles) {
      for (u32 number = 0; number < count; ++number) names.insert(*register_named(family, number));
    }
    return names;
  }

  std::vector<DebugSections> debug_sections(ModuleNumber number,
                                            std::span<const Outline> functions) const override {
    const binary::ElfFile& elf = cubin_.elf();
    DebugSections sections;
    for (const std::string_view name : kDebugSections) {
      const binary::Bytes bytes = bytes_of(name);
      if (!bytes.empty()) sections.contents[std::string(name)].assign(bytes.begin(), bytes.end());
    }
    for (const sass::Relocation& relocation : cubin_.relocations()) {
      const std::string name(elf.name(elf.sections()[relocation.section]));
      const auto section = sections.contents.find(name);
      if (section == sections.contents.end() || !is_address(relocation)) continue;
      const u64 address = address_of(relocation, number, functions);
      if (relocation.offset > section->second.size() ||
          section->second.size() - relocation.offset < sizeof address) {
        throw Error("a relocation at {:#x} lies outside {}", relocation.offset, name);
      }
      std::memcpy(&section->second[relocation.offset], &address, sizeof address);
    }
    return {std::move(sections)};
  }

  PtxRegister ptx_register(const Outline& function, RegisterName name) const override {
    if (!register_map_) register_map_.emplace(bytes_of(".nv_debug_info_reg_sass"));
    return register_map_->find(function, name);
  }

  FrameLayout frame_layout(const Outline& function) const override {
    const sass::CodeSection* section = cubin_.placement(function.id).section;
    FrameLayout layout{section ? section->attributes.parameter_base.value_or(0) : 0};
    // The frame is whole from when the stack pointer is lowered until it is raised again.
    for (const Save& save : unwinding(function.id).saves) {
      if (save.name != kStackPointer || save.offset <= layout.frame_base) continue;
      layout.frame_base = save.offset;
      layout.valid = save.span;
    }
    return layout;
  }

  Unwinding unwinding(ir::FunctionId function) const override {
    if (!module_.debug) return {};  // In optimised code the rules are not exact.
    if (!unwind_table_) unwind_table_ = read_unwind_table(cubin_);
    const auto found = unwind_table_->find(function);
    return found == unwind_table_->end() ? Unwinding() : found->second;
  }

 private:
  binary::Bytes bytes_of(std::string_view name) const {
    const Elf64_Shdr* section = cubin_.elf().section(name);
    return section ? cubin_.elf().contents(*section) : binary::Bytes();
  }

  static bool is_address(const sass::Relocation& relocation) {
    return relocation.type == sass::Relocation::kAddress ||
           relocation.type == sass::Relocation::kGenericAddress;
  }

  u64 address_of(const sass::Relocation& relocation, ModuleNumber number,
                 std::span<const Outline> functions) const {
    const std::optional<sass::Reference>& target = cubin_.reference_to(relocation.symbol);
    if (!target) return kUnknown;
    if (target->target == ir::Relocation::Target::Function) {
      return functions[target->id].address + relocation.addend;
    }
    return relocation.addend == 0 ? variable_cell(number, target->id) : kUnknown;
  }

  const sass::Module& module_;
  const sass::Cubin& cubin_;
  u64 code_bytes_ = 0;

  // Read only if the shadow has to be written.
  mutable std::optional<RegisterMap> register_map_;
  mutable std::optional<std::map<ir::FunctionId, Unwinding>> unwind_table_;
};

}  // namespace

std::unique_ptr<Source> cubin_source(const ir::Module& module) {
  return std::make_unique<CubinSource>(dynamic_cast<const sass::Module&>(module));
}

}  // namespace margay::gdb::shadow
