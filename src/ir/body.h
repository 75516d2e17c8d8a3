#pragma once

#include <optional>
#include <string>
#include <vector>

#include "ir/op.h"

namespace margay::ir {

struct SourceLocation {
  std::string file;
  u32 line = 0;
  u32 column = 0;
  std::string inlined_function;   // The mangled name of the function that was inlined here.
  std::optional<u32> inlined_at;  // Where it was called; indexes Body::locations.
};

struct Guard {
  Row predicate;
  bool negated = false;
};

// One instruction as the user sees it: what steps, breakpoints and traces count.
struct Instruction {
  std::string text;
  std::optional<u32> location;  // Indexes Body::locations.
  std::optional<Guard> guard;   // Read once, before the first operation.
  std::vector<Op> ops;
};

// A register as the user names it.
struct Register {
  std::string name;
  Type type;
  std::vector<Row> rows;  // Lowest word first.
};

// A variable in a call's local memory.
struct LocalVariable {
  std::string name;
  u32 offset;
  u32 size;
};

// A function's code. Running off its end is a Return.
struct Body {
  std::vector<Instruction> instructions;
  std::vector<u32> constants{0};
  u32 rows = 0;
  u32 result_rows = 0;
  u32 argument_rows = 0;
  u32 local_bytes = 0;
  u32 local_alignment = 16;

  // Machine code keeps its own stack. A call then passes nothing: the callee has its caller's rows
  // and local memory, and the kernel's local_bytes are the whole stack.
  bool shares_frame = false;
  bool stack_may_grow = false;  // By as much as cudaLimitStackSize allows.

  // Machine code counts on lanes having met wherever it has no Yield, so only there may one of a
  // warp's paths overtake another.
  bool switches_only_at_yields = false;

  std::vector<Register> registers;
  std::vector<LocalVariable> local_variables;
  std::vector<SourceLocation> locations;
};

}  // namespace margay::ir
