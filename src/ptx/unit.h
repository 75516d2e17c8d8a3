#pragma once

#include <deque>
#include <map>
#include <mutex>
#include <optional>
#include <unordered_map>
#include <vector>

#include "ptx/module.h"
#include "ptx/syntax/declaration.h"

namespace margay::ptx {

struct Symbol {
  ir::Relocation::Target kind;
  u32 id;
};

// One of a module's texts.
struct Unit {
  explicit Unit(Source text) : source(std::move(text)) {}

  Source source;
  bool debug = false;
  std::map<u32, std::string> files;
  std::vector<Lexer> sections;
  std::unordered_map<std::string_view, Symbol> symbols;

  // The variables that it declares, inside functions too, by where their names are written.
  std::unordered_map<const char*, ir::VariableId> variables;

  // The string at a label of .debug_str; empty if there is none.
  std::string debug_string(std::string_view label, s64 offset) const;

 private:
  mutable std::once_flag strings_read_;
  mutable std::vector<Section> strings_;
};

// How firmly a symbol is defined. A later definition replaces a weaker one.
enum class Strength : u8 { Declared, Weak, Strong };

struct Definition {
  const Unit* unit = nullptr;
  Signature signature;
  std::optional<Lexer> body;
  Strength strength = Strength::Declared;
};

// A module, with what its functions are lowered from.
class LinkedModule final : public Module {
 public:
  ir::Body lower(ir::FunctionId function) const override;
  std::vector<std::string_view> texts() const override;
  std::vector<DebugData> debug_data() const override;
  std::map<std::string, u32> labels(ir::FunctionId function) const override;

  std::deque<Unit> units;
  std::vector<Definition> definitions;       // By FunctionId.
  std::vector<Strength> variable_strengths;  // By VariableId.
  std::unordered_map<std::string_view, Symbol> externals;
  bool has_prototypes = false;  // So it calls through pointers.
};

// Adds a text's declarations to the module.
void read_unit(LinkedModule& module, Source source);

}  // namespace margay::ptx
