#pragma once

#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "sass/byte_reader.h"
#include "sass/cubin.h"

namespace margay::sass {

// A function's source lines, in the form that ir::Body has them.
struct Lines {
  std::vector<ir::SourceLocation> locations;
  std::vector<std::optional<u32>> of_instruction;  // Each indexes `locations`.
};

// A cubin's .debug_line: DWARF 2, with one more extended opcode that says where a row was inlined.
// Its addresses are relocations against sections that all start at zero, which libdw cannot tell
// apart.
class LineTable {
 public:
  explicit LineTable(const Cubin& cubin);  // Throws Error if the table is malformed.

  Lines lines(const Placement& function) const;

 private:
  struct Row {
    u64 offset = 0;
    u32 file = 0;  // Indexes files_.
    u32 line = 1;
    u32 column = 0;
    std::optional<u32> inlined_at;  // Indexes the same section's rows, and is an earlier one.
    std::string_view function;      // The one that was inlined.
  };
  class Unit;

  std::vector<std::string> files_;
  std::map<u32, std::vector<Row>> rows_;  // By code section. Line 0 starts a gap.
};

}  // namespace margay::sass
