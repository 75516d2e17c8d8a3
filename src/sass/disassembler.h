#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "binary/elf.h"
#include "sass/tool.h"

namespace margay::sass {

inline constexpr u32 kOldestArch = 75;

// The user's nvdisasm, behind the cache. A listing has one line for each instruction of a code
// section, and gives branch targets as offsets in that section.
class Disassembler {
 public:
  // Both throw Error, saying what to install, unless there is an nvdisasm that knows `arch`.
  explicit Disassembler(u32 arch);
  static void require(u32 arch) { const Disassembler found(arch); }

  std::optional<std::string> cached_listing(binary::Bytes section) const;

  // Starts nvdisasm once for them all. Throws Error if it rejects any instruction.
  std::vector<std::string> decode(std::span<const binary::Bytes> sections) const;

 private:
  Tool tool_;
  std::string target_;
};

}  // namespace margay::sass
