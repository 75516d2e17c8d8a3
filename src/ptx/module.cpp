#include "ptx/module.h"

#include "ptx/lowering.h"
#include "ptx/syntax/section.h"
#include "ptx/unit.h"

namespace margay::ptx {
namespace {

using Target = ir::Relocation::Target;

void note_addresses_in(Lexer body, const Unit& unit, LinkedModule& module) {
  bool in_call = false;
  u32 depth = 0;
  do {
    const Token token = body.next();
    if (token.text == "{") ++depth;
    if (token.text == "}") --depth;
    in_call = token.text == "call" || (in_call && token.text != ";");
    if (token.kind != Token::Kind::Name || in_call) continue;
    const auto symbol = unit.symbols.find(token.text);
    if (symbol != unit.symbols.end() && symbol->second.kind == Target::Function) {
      module.functions[symbol->second.id].address_taken = true;
    }
  } while (depth > 0 && !body.at(Token::Kind::End));
}

// A kernel that calls through a pointer is linked with every function that may be its target. This
// takes a pass over the bodies, but spares lowering them all.
void find_addresses_taken(LinkedModule& module) {
  for (ir::Function& function : module.functions) function.address_taken = false;
  for (const ir::Variable& variable : module.variables) {
    for (const ir::Relocation& address : variable.relocations) {
      if (address.target == Target::Function) module.functions[address.id].address_taken = true;
    }
  }
  for (const Definition& definition : module.definitions) {
    if (definition.body) note_addresses_in(*definition.body, *definition.unit, module);
  }
}

}  // namespace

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
  if (module->has_prototypes) find_addresses_taken(*module);
  return module;
}

}  // namespace margay::ptx
