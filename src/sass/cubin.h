#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "binary/elf.h"
#include "ir/module.h"
#include "sass/attributes.h"
#include "sass/relocations.h"

namespace margay::sass {

inline constexpr u32 kInstructionBytes = 16;

// An address that is known only once the module is loaded.
struct Reference {
  ir::Relocation::Target target;
  u32 id;
  s64 addend = 0;
};

// Fills in an instruction's immediate operand.
struct Patch {
  u32 type;                            // A Relocation::Type.
  std::optional<Reference> reference;  // Missing if the symbol is of a kind that is not modelled.
  std::string symbol;
};

// A constant bank, which lies in one of the module's variables.
struct Bank {
  ir::VariableId variable;
  u32 offset = 0;
  binary::Bytes literals;  // Its contents, where neither the host nor the loader changes them.
};
using Banks = std::map<u32, Bank>;

// A function, followed by the subroutines that the compiler copied in for it alone.
struct CodeSection {
  u32 index;  // In the ELF file.
  binary::Bytes bytes;
  Attributes attributes;
  std::map<u32, ir::FunctionId> functions;  // By offset.
  std::map<u32, Patch> patches;             // By offset.
  Banks banks;
};

// Where a function's instructions are.
struct Placement {
  const CodeSection* section = nullptr;  // Null for one that the driver supplies, such as malloc.
  u32 offset = 0;
  u32 size = 0;
};

// A linked cubin, as far as it can be understood without decoding instructions.
class Cubin {
 public:
  // Fills in the module's architecture, functions and variables. Throws Error if it is malformed.
  Cubin(std::vector<u8> image, ir::Module& module);
  Cubin(const Cubin&) = delete;
  Cubin& operator=(const Cubin&) = delete;

  binary::Bytes image() const { return image_; }
  const binary::ElfFile& elf() const { return elf_; }
  const std::vector<Relocation>& relocations() const { return relocations_; }
  const std::map<u32, CodeSection>& code() const { return code_; }  // By ELF index.
  const Placement& placement(ir::FunctionId function) const { return placements_[function]; }

  // The function or variable that a symbol names, if it is either.
  const std::optional<Reference>& reference_to(u32 symbol) const { return references_[symbol]; }

  // The bank that this code sees; null if the cubin has none of that number.
  const Bank* bank(const CodeSection& section, u32 number) const;

  // The code that calls and function pointers lead to, starting with the section itself.
  std::vector<const CodeSection*> reached_from(const CodeSection& section) const;

  // Why these bytes of a variable's initial value could not be worked out; null if they could.
  const std::string* flaw_in(ir::VariableId variable, u64 begin = 0, u64 end = ~u64{0}) const;

  u32 most_registers() const { return most_registers_; }

 private:
  // A stretch of a data section that has become a variable.
  struct Piece {
    ir::VariableId variable;
    u64 size;
    u32 offset = 0;  // In the variable.
  };

  void read_functions();
  void add_function(u32 symbol, const Attributes& attributes);
  void measure_functions();
  void read_banks();
  void read_variables();
  void add_variable(u32 symbol);
  void read_shared_layouts();
  void relocate_code(const Relocation& relocation);
  void relocate_data(const Relocation& relocation);
  void spread_flaws();
  void note_pointer(const Reference& to);
  std::optional<Reference> resolve(const Relocation& relocation) const;
  std::optional<Reference> locate(u32 section, u64 offset) const;
  CodeSection* code_at(u32 section);

  std::vector<u8> image_;
  binary::ElfFile elf_;
  binary::SymbolTable symbols_;
  std::vector<Relocation> relocations_;
  ir::Module& module_;

  std::map<u32, CodeSection> code_;
  std::vector<Placement> placements_;
  std::vector<std::optional<Reference>> references_;
  std::map<std::pair<u32, u64>, Piece> pieces_;  // By section and offset.
  Banks banks_;
  std::map<std::pair<ir::VariableId, u64>, std::string> flaws_;  // By offset.
  u32 most_registers_ = 0;
};

}  // namespace margay::sass
