#pragma once

#include <memory>
#include <string>

#include "gdb/condition/bytecode.h"

namespace margay::gdb::condition {

struct Type {
  enum class Kind : u8 { Integer, Real, Pointer, Array, Record };

  Kind kind = Kind::Integer;
  u64 size = 4;
  bool is_signed = true;
  u64 entry = 0;      // The offset of its description, for the last three kinds.
  u32 dimension = 0;  // Of an array: how many have been subscripted away.
};

// Code that pushes an operand's address if it `is_in_memory`, and otherwise its value.
struct Operand {
  Code code;
  Type type;
  bool is_in_memory = false;
};

// The names that can be seen from one instruction, as its shadow describes them. Whatever is not
// understood throws an Error, whose message can follow "because".
class Scope {
 public:
  Scope(const std::string& shadow, u64 address);
  ~Scope();
  Scope(const Scope&) = delete;
  Scope& operator=(const Scope&) = delete;

  Operand variable(const std::string& name) const;
  Operand member(const Operand& record, const std::string& name) const;
  Type element_of(const Type& pointer_or_array) const;
  std::string_view name_of(const Type& type) const;  // Empty but for a record.

 private:
  struct File;

  std::unique_ptr<File> file_;
  u64 address_;
};

}  // namespace margay::gdb::condition
