#pragma once

#include <map>
#include <variant>

#include "ir/builder.h"
#include "ptx/syntax/block.h"
#include "ptx/unit.h"

namespace margay::ptx {

// Where the bytes of a named variable or parameter are.
struct InRows {
  std::vector<ir::Row> rows;
};
struct InFrame {
  u32 offset;
};
struct InLaunch {
  u32 offset;
};
struct InCaller {
  ir::Row address;
};
using Place = std::variant<InRows, InFrame, InLaunch, InCaller, Symbol>;

// A function that is being lowered, and where its names live.
//
// A kernel's parameters are in the launch's buffer. Those of other functions, and of the calls
// that they make, are rows; but one whose address is taken is copied to the frame.
class Routine {
 public:
  Routine(const LinkedModule& module, ir::FunctionId id);

  const LinkedModule& module() const { return module_; }
  const Unit& unit() const { return *definition_.unit; }
  const Block& block() const { return block_; }
  ir::Builder& code() { return code_; }
  bool is_kernel() const { return function_.is_kernel; }

  // Some functions start with one instruction that is not in their text.
  u32 instruction_of(Label label) const { return label.statement + (has_prologue_ ? 1 : 0); }

  // Null if the operand does not name a register.
  const ir::Register* find_register(u32 scope, const Operand& operand);
  Place place_of(u32 scope, std::string_view name);

  // Copies rows to a new local variable, and returns its address.
  ir::Row spill(const Declaration& declaration, const std::vector<ir::Row>& rows);

  ir::Row carry();
  ir::Row stack_pointer() const { return stack_pointer_; }

  ir::Body finish() &&;

 private:
  void lay_out_signature();
  void write_prologue();
  u32 allocate(const Declaration& declaration);
  std::vector<ir::Row> new_rows(u32 count);
  Place place_of(const Declared& declared, std::string_view use);

  const LinkedModule& module_;
  const ir::Function& function_;
  const Definition& definition_;
  Block block_;
  ir::Builder code_;

  // These are keyed by where a name is declared.
  std::map<std::tuple<const char*, u32, u32>, ir::Register> registers_;  // And number, component.
  std::unordered_map<const char*, Place> places_;

  std::vector<ir::Row> slots_;
  std::optional<ir::Row> carry_;
  ir::Row stack_pointer_;
  bool has_prologue_ = false;
};

}  // namespace margay::ptx
