#pragma once

#include <map>
#include <optional>
#include <vector>

#include "gdb/shadow/die.h"
#include "gdb/shadow/flow.h"
#include "gdb/shadow/register_name.h"
#include "ir/module.h"

namespace margay::gdb::shadow {

// What the translation keeps of a function's body, which is many times larger.
struct Outline {
  struct Line {
    u32 location;       // Indexes `locations`, and never names line zero.
    bool is_statement;  // Otherwise the compiler's own glue, where stepping does not stop.
  };
  struct Register {
    u32 bytes;
    // Instructions, in order. These and all that follows are filled in only for -G.
    std::vector<u32> writers;
    std::vector<u32> self_moves;  // Among the writers.
  };

  Outline(const ir::Module& module, ir::FunctionId id, ir::Body body);

  const ir::Function& function;
  ir::FunctionId id;
  u32 size;
  u64 address = 0;
  FlowGraph flow;
  bool has_flow;  // Not if the body came without operations.

  std::vector<ir::SourceLocation> locations;
  std::vector<Line> lines;  // One for each instruction, or none at all.
  u32 prologue_end = 0;

  std::map<RegisterName, Register> registers;
  std::vector<ir::LocalVariable> local_variables;
  std::vector<u32> calls;
  std::map<s64, Register> stack_words;  // By offset from SASS's stack pointer.

  // A kernel's parameters that it loads once and keeps in a PTX register, by offset.
  std::map<u64, RegisterName> loaded_parameters;

  // The stores that come before any load or call, among which are the copies of parameters.
  struct Store {
    u32 instruction;
    u32 bytes;
  };
  std::vector<Store> first_stores;

  u64 address_of(u32 instruction) const { return address + u64{instruction} * kInstructionBytes; }
  AddressRange range_of(Span span) const { return {address_of(span.begin), address_of(span.end)}; }
  AddressRange range() const { return range_of({0, size}); }
  Span span_of(AddressRange range) const;  // The part that is in this function.

  const ir::SourceLocation& location_of(u32 instruction) const {
    return locations[lines[instruction].location];
  }
};

}  // namespace margay::gdb::shadow
