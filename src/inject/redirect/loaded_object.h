#pragma once

#include <link.h>

#include <optional>
#include <string_view>

#include "binary/elf.h"
#include "support/mapped_file.h"

namespace margay::inject {

// An executable or library that the loader has mapped, together with its file.
class LoadedObject {
 public:
  // Nothing for an object with no file to read, such as the vDSO.
  static std::optional<LoadedObject> open(const link_map& map);

  const char* name() const;  // For messages.
  const binary::ElfFile& elf() const { return elf_; }
  u8* address_of(const Elf64_Sym& symbol) const {
    return reinterpret_cast<u8*>(map_->l_addr + symbol.st_value);
  }

  // All symbols where they were kept, and otherwise the exported ones.
  binary::SymbolTable symbols() const;
  bool is_stripped() const { return elf_.symbols().symbols.empty(); }

 private:
  LoadedObject(const link_map& map, MappedFile file, binary::ElfFile elf)
      : map_(&map), file_(std::move(file)), elf_(elf) {}
  static std::optional<LoadedObject> open(const link_map& map, const char* path);

  const link_map* map_;
  MappedFile file_;
  binary::ElfFile elf_;
};

inline bool is_defined_function(const Elf64_Sym& symbol) {
  return ELF64_ST_TYPE(symbol.st_info) == STT_FUNC && symbol.st_shndx != SHN_UNDEF;
}

const char* file_name(const char* path);

}  // namespace margay::inject
