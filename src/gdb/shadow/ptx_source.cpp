#include <cstring>
#include <unordered_map>

#include "gdb/shadow/source.h"
#include "ptx/module.h"

namespace margay::gdb::shadow {
namespace {

using Symbols = std::unordered_map<std::string, u64>;

std::vector<u8> relocated(const ptx::Section& section, const Symbols& symbols) {
  const auto value_of = [&](const std::string& symbol) {
    const auto found = symbols.find(symbol);
    return found == symbols.end() ? Source::kUnknown : found->second;
  };
  const auto* first = reinterpret_cast<const u8*>(section.bytes.data());
  std::vector<u8> bytes(first, first + section.bytes.size());
  for (const ptx::Reference& reference : section.references) {
    u64 value = value_of(reference.symbol) + reference.addend;
    if (!reference.subtracted.empty()) value -= value_of(reference.subtracted);
    std::memcpy(&bytes[reference.offset], &value, reference.size);
  }
  return bytes;
}

class PtxSource final : public Source {
 public:
  explicit PtxSource(const ptx::Module& module) : module_(module) {}

  std::vector<std::string_view> contents() const override { return module_.texts(); }
  ir::Body body(ir::FunctionId function) const override { return module_.lower(function); }

  std::vector<DebugSections> debug_sections(ModuleNumber number,
                                            std::span<const Outline> functions) const override {
    std::vector<DebugSections> all;
    for (const ptx::DebugData& text : module_.debug_data()) {
      const Symbols symbols = symbols_of(text, number, functions);
      DebugSections& sections = all.emplace_back(DebugSections{.files = text.files});
      for (const ptx::Section& section : text.sections) {
        sections.contents[section.name] = relocated(section, symbols);
      }
      sections.contents.erase(".debug_line");  // The .loc directives stand for it.
    }
    return all;
  }

  std::set<RegisterName> register_names(std::span<const Outline> functions) const override {
    std::set<RegisterName> names;
    for (const Outline& function : functions) {
      for (const auto& entry : function.registers) names.insert(entry.first);
    }
    return names;
  }

  PtxRegister ptx_register(const Outline& function, RegisterName name) const override {
    const auto found = function.registers.find(name);
    if (found == function.registers.end()) return {};
    return {found->second.writers, {{0, found->second.bytes, {0, function.size}, name}}};
  }

  FrameLayout frame_layout(const Outline& function) const override {
    return {.valid = {0, function.size}};
  }

  Unwinding unwinding(ir::FunctionId /*function*/) const override { return {}; }

 private:
  Symbols symbols_of(const ptx::DebugData& text, ModuleNumber number,
                     std::span<const Outline> functions) const {
    Symbols symbols;
    for (const ptx::Section& section : text.sections) {
      symbols[section.name] = 0;
      symbols.insert(section.labels.begin(), section.labels.end());
    }
    for (const ir::FunctionId id : text.functions) {
      const Outline& function = functions[id];
      symbols[function.function.name] = function.address;
      for (const auto& [label, index] : module_.labels(id)) {
        symbols[label] = function.address_of(index);
      }
      for (const ir::LocalVariable& local : function.local_variables) {
        symbols[local.name] = generic_address(ir::Space::Local, local.offset);
      }
      for (const ir::Parameter& parameter : function.function.parameters) {
        symbols[parameter.name] = generic_address(ir::Space::Parameter, parameter.offset);
      }
    }
    for (const auto& [name, id] : text.variables) symbols[name] = variable_cell(number, id);
    return symbols;
  }

  const ptx::Module& module_;
};

}  // namespace

std::unique_ptr<Source> ptx_source(const ir::Module& module) {
  return std::make_unique<PtxSource>(dynamic_cast<const ptx::Module&>(module));
}

}  // namespace margay::gdb::shadow
