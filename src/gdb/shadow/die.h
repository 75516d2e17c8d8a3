#pragma once

#include <dwarf.h>

#include <deque>
#include <string>
#include <variant>
#include <vector>

#include "support/integers.h"

// DWARF's debugging information entries, as a tree that can be edited.
namespace margay::gdb::shadow {

struct Operation {
  u8 code;  // DW_OP_*
  u64 operand = 0;
  u64 second_operand = 0;

  auto operator<=>(const Operation&) const = default;
};
using Expression = std::vector<Operation>;

struct AddressRange {
  u64 begin;
  u64 end;
};
using RangeList = std::vector<AddressRange>;

struct LocationEntry {
  AddressRange range;
  Expression expression;
};
using LocationList = std::vector<LocationEntry>;

struct Flag {};
enum class Address : u64 {};
enum class SectionOffset : u32 {};
using Block = std::vector<u8>;

struct Die {
  using Value = std::variant<Flag, u64, s64, Address, SectionOffset, std::string, Block, Die*,
                             Expression, LocationList, RangeList>;
  struct Attribute {
    u32 name;  // DW_AT_*
    Value value;
  };

  u32 tag = 0;  // DW_TAG_*
  Die* parent = nullptr;
  std::vector<Attribute> attributes;
  std::vector<Die*> children;

  // Null if the attribute is absent or has another kind of value.
  template <class Kind>
  const Kind* find(u32 name) const {
    const Value* value = value_of(name);
    return value ? std::get_if<Kind>(value) : nullptr;
  }
  const Value* value_of(u32 name) const;
  void set(u32 name, Value value);
  void erase(u32 name);

  std::string_view name() const;  // Empty if it has none.
  Die* type() const;              // Its own or its abstract origin's; null for void.

  // This entry and all below it, each before its children.
  std::vector<Die*> subtree();
};

class DieTree {
 public:
  // Adds the last child of `parent`; with no parent, a unit.
  Die& add(Die* parent, u32 tag, std::vector<Die::Attribute> attributes = {});

  // Gives entries new parents, all at once.
  struct Move {
    Die* die;
    Die* parent;
  };
  static void move(const std::vector<Move>& moves);

 private:
  std::deque<Die> dies_;
};

bool is_class(const Die* type);  // A struct, class or union.
std::vector<Die*> parameters_of(const Die& function);

// The type under any typedefs and qualifiers; and under pointers and references as well.
Die* plain_type(Die* type);
Die* pointed_type(Die* type);

// Of a scalar or a class. A type that does not say is taken for a pointer.
u64 size_of(Die* type);

}  // namespace margay::gdb::shadow
