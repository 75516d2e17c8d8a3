#pragma once

#include <optional>
#include <vector>

#include "ptx/syntax/lexer.h"
#include "ptx/syntax/names.h"

namespace margay::ptx {

// A register, variable or parameter.
struct Declaration {
  std::string_view name;
  std::optional<ir::Space> space;  // None for a register.
  ir::Type type = ir::Type::None;
  u32 vector = 1;
  u32 alignment = 1;
  bool managed = false;
  std::optional<u32> range;  // %r<8> declares %r0 to %r7.
  std::vector<u64> lengths;  // An array's; the first is zero if it was left out.

  u64 size() const;

  // The last parameter may have no length. It is passed as its local address.
  bool is_variadic() const { return !lengths.empty() && lengths[0] == 0; }
  u32 rows() const { return is_variadic() ? 1 : static_cast<u32>((size() + 3) / 4); }
};

struct Signature {
  std::vector<Declaration> results;
  std::vector<Declaration> parameters;
};

u32 rows_of(const std::vector<Declaration>& declarations);

bool at_declaration(const Lexer& lexer);

// A declaration is a head, `.shared .align 8 .f32`, and declarators, `tile[16][16]`.
Declaration read_head(Lexer& lexer);
Declaration read_declarator(Lexer& lexer, Declaration head);

// `(.param .b32 a, ...)`, if it is there.
std::vector<Declaration> read_parameters(Lexer& lexer);

// The most that a thread's local memory, and so a parameter too, can hold.
inline constexpr u64 kMaxLocalBytes = u64{512} << 10;

}  // namespace margay::ptx
