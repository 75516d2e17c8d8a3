#pragma once

#include <map>
#include <string>
#include <vector>

#include "gdb/shadow/die.h"

namespace margay::gdb::shadow {

// The DWARF sections of a PTX text or a cubin, relocated to the address map.
struct DebugSections {
  std::map<std::string, std::vector<u8>> contents;  // By name.
  std::map<u32, std::string> files;                 // For PTX, which has no .debug_line.
};

struct InputUnit {
  Die* root;
  std::map<u32, std::string> files;  // What DW_AT_decl_file and DW_AT_call_file mean in it.
};

// Throws Error, naming the offset, if the sections are malformed.
std::vector<InputUnit> read_units(const DebugSections& sections, DieTree& tree);

}  // namespace margay::gdb::shadow
