#pragma once

#include <optional>
#include <unordered_map>
#include <variant>
#include <vector>

#include "ptx/syntax/declaration.h"
#include "ptx/syntax/statement.h"

namespace margay::ptx {

struct Label {
  u32 statement;
};

// What .branchtargets or .calltargets lists.
struct Targets {
  std::vector<std::string_view> names;
};

struct Declared {
  Declaration declaration;
  u32 first_slot = 0;  // Parameters of calls share rows, which their scopes hold like a stack.
};

using Entity = std::variant<Declared, Label, Targets, Signature>;

struct Scope {
  std::optional<u32> parent;
  std::unordered_map<std::string_view, Entity> names;
  std::unordered_map<std::string_view, Entity> ranges;  // By prefix.
};

// What .loc says.
struct Location {
  u32 file = 0;
  u32 line = 0;
  u32 column = 0;
  std::string_view function_label;  // With the offset, a string in .debug_str.
  s64 function_offset = 0;
  std::optional<u32> inlined_at;

  auto operator<=>(const Location&) const = default;
};

// A function's body as it is written.
struct Block {
  std::vector<Scope> scopes;  // The first holds only the signature's names.
  std::vector<Statement> statements;
  std::vector<Location> locations;

  struct Found {
    const Entity* entity = nullptr;
    u32 number = 0;  // Within a range.
  };
  // What a name means where it is written.
  Found find(u32 scope, std::string_view name) const;
};

Block read_block(Lexer lexer, const Signature& signature);

// Passes over the strings of a .pragma, which only steer the compiler.
void skip_pragma(Lexer& lexer);

}  // namespace margay::ptx
