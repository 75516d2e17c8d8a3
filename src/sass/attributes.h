#pragma once

#include <map>
#include <optional>
#include <vector>

#include "binary/elf.h"
#include "ir/module.h"

namespace margay::sass {

// What the .nv.info sections say of one function.
struct Attributes {
  u32 registers = 0;
  u32 frame_bytes = 0;
  u32 stack_bytes = 0;  // With its callees' frames, as far as the compiler could tell.

  std::optional<u32> parameter_base;  // In constant bank 0.
  std::vector<ir::Parameter> parameters;
  std::optional<u32> max_threads;
  std::optional<Dim3> required_block;
  std::optional<Dim3> required_cluster;

  // Where each indirect branch of the function's section may go. All are offsets in that section.
  std::map<u32, std::vector<u32>> branch_targets;
};

// By symbol index. A section's attributes go to the function that the section is named after.
std::map<u32, Attributes> read_attributes(const binary::ElfFile& elf);

// The symbol of the function that a code section is named after.
inline u32 owner_of(const Elf64_Shdr& code) { return code.sh_info & 0xffffff; }

}  // namespace margay::sass
