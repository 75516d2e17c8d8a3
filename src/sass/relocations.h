#pragma once

#include <optional>
#include <vector>

#include "binary/elf.h"

namespace margay::sass {

// A row of a REL or a RELA section.
struct Relocation {
  enum Type : u32 {
    kAddress = 2,  // 64 bits, in the symbol's own space.
    kGenericAddress = 4,
    kLowWord = 56,  // These and the rest change an instruction's operand.
    kHighWord = 57,
    kCallBeforeSm90 = 58,
    kCall = 75,
    kFirstAddressByte = 76,  // Eight of each, for a pointer that is not aligned.
    kFirstGenericAddressByte = 84,
  };

  u32 section;  // The one that it changes.
  u64 offset;
  u32 type;
  u32 symbol;
  s64 addend;
};

// All of them, with their section and symbol indices checked.
std::vector<Relocation> read_relocations(const binary::ElfFile& elf);

}  // namespace margay::sass
