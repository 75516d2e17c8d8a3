#pragma once

#include <optional>
#include <string>
#include <vector>

#include "ptx/syntax/constant.h"

namespace margay::ptx {

struct Operand {
  enum class Kind : u8 {
    Name,      // %r1, !%p1, %tid.x, table+8, _
    Constant,  // 1 << 4
    Address,   // [%rd1+8], [64]; what follows a comma is in `elements`.
    Vector,    // {%r1, %r2}
    List,      // (param0, param1)
    Pair,      // %r1|%p1
    Element,   // table[2]
  };
  Kind kind = Kind::Name;
  bool negated = false;
  std::string_view at;
  std::string_view name;
  std::string_view selector;
  Constant constant;
  s64 offset = 0;
  std::vector<Operand> elements;

  bool is_sink() const { return kind == Kind::Name && name == "_"; }
};

// One instruction as it is written.
struct Statement {
  std::string text;
  std::optional<Operand> guard;
  std::string_view mnemonic;
  std::vector<std::string_view> modifiers;
  std::vector<Operand> operands;
  u32 scope = 0;
  std::optional<u32> location;
};

Statement read_statement(Lexer& lexer);

}  // namespace margay::ptx
