#pragma once

#include <elf.h>

#include <optional>
#include <span>
#include <string_view>

#include "support/integers.h"

namespace margay::binary {

using Bytes = std::span<const u8>;

struct SymbolTable {
  std::span<const Elf64_Sym> symbols;
  Bytes strings;

  std::string_view name(const Elf64_Sym& symbol) const;
  const Elf64_Sym* find(std::string_view name) const;  // By linear search; null if absent.
};

// A view of a 64-bit little-endian ELF image: a host object or a cubin. The image must outlive it
// and be 8-byte aligned. Its layout is checked once, when it is opened; after that nothing throws,
// allocates or reads outside the image. Indices found inside sections are the caller's to check.
class ElfFile {
 public:
  explicit ElfFile(Bytes image);  // Throws, naming the offset of what is wrong.
  static std::optional<ElfFile> try_open(Bytes image);

  const Elf64_Ehdr& header() const { return *reinterpret_cast<const Elf64_Ehdr*>(image_.data()); }
  std::span<const Elf64_Shdr> sections() const { return sections_; }
  const Elf64_Shdr* section(std::string_view name) const;  // Null if absent.
  std::string_view name(const Elf64_Shdr& section) const;

  // Empty for a section that has no bytes in the file.
  Bytes contents(const Elf64_Shdr& section) const;

  // The rows of a section of symbols, relocations or dynamic tags, such as entries<Elf64_Rela>.
  template <class Entry>
  std::span<const Entry> entries(const Elf64_Shdr& section) const {
    const Bytes bytes = contents(section);
    return {reinterpret_cast<const Entry*>(bytes.data()), bytes.size() / sizeof(Entry)};
  }

  // `type` is SHT_SYMTAB or SHT_DYNSYM. Empty if the file has no such table.
  SymbolTable symbols(u32 type = SHT_SYMTAB) const;

  // Whether a host object names this soname among the libraries that it needs.
  bool needs_library(std::string_view soname) const;

 private:
  struct Flaw {
    const char* what;
    u64 offset;
  };

  ElfFile() = default;
  std::optional<Flaw> open(Bytes image);
  std::optional<Flaw> open_sections();
  const Elf64_Shdr* section_of_type(u32 type) const;
  bool holds(u64 offset, u64 size) const {
    return offset <= image_.size() && size <= image_.size() - offset;
  }

  Bytes image_;
  std::span<const Elf64_Shdr> sections_;
  Bytes section_names_;
};

}  // namespace margay::binary
