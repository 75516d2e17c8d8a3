#pragma once

#include <map>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "ir/module.h"

namespace margay::ptx {

// Part of a section that is written as `symbol + addend` or `symbol - subtracted`, and left zero.
// A symbol is a section, a label in a section or a function, a function or a variable.
struct Reference {
  u64 offset;
  u8 size;
  std::string symbol;
  s64 addend = 0;
  std::string subtracted;
};

struct Section {
  std::string name;  // With its dot: ".debug_info".
  std::vector<std::byte> bytes;
  std::vector<Reference> references;
  std::map<std::string, u64> labels;
};

// What one PTX text says for debuggers.
struct DebugData {
  std::map<u32, std::string> files;
  std::vector<Section> sections;
  std::vector<ir::FunctionId> functions;            // Those that it defines.
  std::map<std::string, ir::VariableId> variables;  // Those inside its functions too.
};

class Module : public ir::Module {
 public:
  virtual std::vector<std::string_view> texts() const = 0;

  // One for each text. Read anew on each call; throws Error if a section is malformed.
  virtual std::vector<DebugData> debug_data() const = 0;

  // Each label of a function, with the index of the instruction that follows it. A label at the
  // very end has the number of instructions.
  virtual std::map<std::string, u32> labels(ir::FunctionId function) const = 0;
};

// Reads the declarations, and leaves function bodies and sections until they are asked for.
// Throws Error, naming the line and column, if the text is malformed.
std::shared_ptr<const Module> read_module(std::string text, std::string name);

// The same for separately compiled texts, whose .extern names are resolved among them.
std::shared_ptr<const Module> link_modules(std::vector<std::string> texts, std::string name);

}  // namespace margay::ptx
