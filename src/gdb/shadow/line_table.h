#pragma once

#include <string>
#include <unordered_map>
#include <vector>

#include "gdb/shadow/byte_writer.h"
#include "gdb/shadow/outline.h"

namespace margay::gdb::shadow {

// One unit's part of .debug_line.
class LineTable {
 public:
  u64 file_number(const std::string& path);
  void add(const Outline& function);
  void write(ByteWriter& section) const;

 private:
  void add_extended(u8 opcode, std::span<const u8> operand = {});

  std::vector<std::string> paths_;
  std::unordered_map<std::string, u64> numbers_;
  ByteWriter program_;
};

}  // namespace margay::gdb::shadow
