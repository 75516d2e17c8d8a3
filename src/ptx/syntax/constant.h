#pragma once

#include <limits>

#include "ir/type.h"
#include "ptx/syntax/lexer.h"

namespace margay::ptx {

// The value of a constant expression.
struct Constant {
  ir::Type type = ir::Type::S64;  // S64, U64, F32 or F64.
  u64 bits = 0;

  // As an operand or initial value of that type.
  u64 bits_as(ir::Type wanted) const;
};

Constant read_number(Lexer& lexer);
Constant read_constant(Lexer& lexer);
s64 read_integer(Lexer& lexer);

// A plain number, such as a size or a line.
u64 read_count(Lexer& lexer, u64 limit = std::numeric_limits<u32>::max());

// An optional `+ n` or `- n`.
s64 read_addend(Lexer& lexer);

}  // namespace margay::ptx
