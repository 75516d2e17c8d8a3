#pragma once

#include <elf.h>

#include <span>
#include <string_view>
#include <vector>

#include "gdb/shadow/byte_writer.h"

namespace margay::gdb::shadow {

// Makes an x86-64 ELF file that has sections and nothing to load.
class ElfWriter {
 public:
  ElfWriter();

  void add_section(std::string_view name, std::span<const u8> contents);

  // A section of code with no bytes in the file. Functions go in the latest one.
  void add_code(std::string_view name, u64 address, u64 size);
  void add_function(std::string_view name, u64 address, u64 size);

  std::vector<u8> finish();

 private:
  Elf64_Shdr& add(std::string_view name, u32 type, std::span<const u8> contents);
  u32 add_name(std::string_view name);

  ByteWriter file_;
  ByteWriter names_;  // Of sections and symbols alike.
  ByteWriter symbols_;
  std::vector<Elf64_Shdr> sections_;
  u16 code_section_ = 0;
};

}  // namespace margay::gdb::shadow
