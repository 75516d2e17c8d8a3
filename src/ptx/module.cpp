#include "ptx/module.h"

#include "ptx/lowering.h"
#include "ptx/syntax/section.h"
#include "ptx/unit.h"

namespace margay::ptx {

ir::Body LinkedModule::lower(ir::FunctionId function) const {
  return lower_function(*this, function);
}

std::map<std::string, u32> LinkedModule::labels(ir::FunctionId function) const {
  return labels_of(*this, function);
}

std::vector<std::string_view> LinkedModule::texts() const {
  std::vector<std::string_view> all;
  all.reserve(units.size());
  for (const Unit& unit : units) all.emplace_back(unit.source.text);
  return all;
}

std::vector<DebugData> LinkedModule::debug_data() const {
  std::vector<DebugData> all;
  for (const Unit& unit : units) {
    DebugData& data = all.emplace_back(DebugData{.files = unit.files});
    for (const Lexer& section : unit.sections) data.sections.push_back(read_section(section));
    for (ir::FunctionId id = 0; id < definitions.size(); ++id) {
      if (definitions[id].unit == &unit && definitions[id].body) data.functions.push_back(id);
    }
    for (const auto& [place, id] : unit.variables) data.variables.emplace(variables[id].name, id);
  }
  return all;
}

std::shared_ptr<const Module> read_module(std::string text, std::string name) {
  std::vector<std::string> texts;
  texts.push_back(std::move(text));
  return link_modules(std::move(texts), std::move(name));
}

std::shared_ptr<const Module> link_modules(std::vector<std::string> texts, std::string name) {
  auto module = std::make_shared<LinkedModule>();
  module->name = std::move(name);
  for (size_t i = 0; i < texts.size(); ++i) {
    read_unit(*module,
              {texts.size() == 1 ? module->name : fmt::format("{} (text {})", module->name, i + 1),
               std::move(texts[i])});
  }
  return module;
}

}  // namespace margay::ptx
