#include "binary/elf.h"

#include <algorithm>
#include <cstddef>
#include <cstring>

#include "support/error.h"

namespace margay::binary {
namespace {

std::string_view string_at(Bytes strings, u64 offset) {
  if (offset >= strings.size()) return {};
  const auto* start = reinterpret_cast<const char*>(&strings[offset]);
  return {start, strnlen(start, strings.size() - offset)};
}

bool is_table(const Elf64_Shdr& section) {
  const u32 type = section.sh_type;
  return type == SHT_SYMTAB || type == SHT_DYNSYM || type == SHT_REL || type == SHT_RELA ||
         type == SHT_DYNAMIC;
}

// Cubins have section types of their own, some of which take no room in the file.
bool must_be_in_file(const Elf64_Shdr& section) {
  return is_table(section) || section.sh_type == SHT_PROGBITS || section.sh_type == SHT_STRTAB;
}

}  // namespace

std::string_view SymbolTable::name(const Elf64_Sym& symbol) const {
  return string_at(strings, symbol.st_name);
}

const Elf64_Sym* SymbolTable::find(std::string_view name) const {
  const auto found =
      std::ranges::find(symbols, name, [&](const Elf64_Sym& each) { return this->name(each); });
  return found == symbols.end() ? nullptr : &*found;
}

ElfFile::ElfFile(Bytes image) {
  if (const auto flaw = open(image)) {
    throw Error("malformed ELF file at offset {:#x}: {}", flaw->offset, flaw->what);
  }
}

std::optional<ElfFile> ElfFile::try_open(Bytes image) {
  ElfFile file;
  if (file.open(image)) return std::nullopt;
  return file;
}

std::optional<ElfFile::Flaw> ElfFile::open(Bytes image) {
  image_ = image;
  if (image.size() < sizeof(Elf64_Ehdr) || std::memcmp(image.data(), ELFMAG, SELFMAG) != 0) {
    return Flaw{"no ELF header", 0};
  }
  if (image[EI_CLASS] != ELFCLASS64 || image[EI_DATA] != ELFDATA2LSB) {
    return Flaw{"not 64-bit little-endian", EI_CLASS};
  }
  return header().e_shoff == 0 ? std::nullopt : open_sections();
}

std::optional<ElfFile::Flaw> ElfFile::open_sections() {
  const u64 table = header().e_shoff;
  const Flaw bad_table{"the section table does not fit the file", offsetof(Elf64_Ehdr, e_shoff)};
  if (table % 8 != 0 || !holds(table, sizeof(Elf64_Shdr))) return bad_table;

  // Numbers too large for the header are kept in section 0.
  const auto* first = reinterpret_cast<const Elf64_Shdr*>(&image_[table]);
  const u64 count = header().e_shnum != 0 ? header().e_shnum : first->sh_size;
  const u64 names = header().e_shstrndx != SHN_XINDEX ? header().e_shstrndx : first->sh_link;
  if (count > (image_.size() - table) / sizeof(Elf64_Shdr)) return bad_table;
  if (names >= count) return Flaw{"no section names", offsetof(Elf64_Ehdr, e_shstrndx)};
  sections_ = {first, count};

  for (u64 index = 0; index < count; ++index) {
    const Elf64_Shdr& section = sections_[index];
    const u64 offset = table + (index * sizeof(Elf64_Shdr));
    if (must_be_in_file(section) && !holds(section.sh_offset, section.sh_size)) {
      return Flaw{"a section runs past the end of the file", offset};
    }
    if (is_table(section) && (section.sh_offset % 8 != 0 || section.sh_link >= count)) {
      return Flaw{"a table is misaligned or is linked to no section", offset};
    }
  }
  section_names_ = contents(sections_[names]);
  return std::nullopt;
}

const Elf64_Shdr* ElfFile::section(std::string_view name) const {
  const auto found =
      std::ranges::find(sections_, name, [&](const Elf64_Shdr& each) { return this->name(each); });
  return found == sections_.end() ? nullptr : &*found;
}

const Elf64_Shdr* ElfFile::section_of_type(u32 type) const {
  const auto found = std::ranges::find(sections_, type, &Elf64_Shdr::sh_type);
  return found == sections_.end() ? nullptr : &*found;
}

std::string_view ElfFile::name(const Elf64_Shdr& section) const {
  return string_at(section_names_, section.sh_name);
}

Bytes ElfFile::contents(const Elf64_Shdr& section) const {
  if (section.sh_type == SHT_NOBITS || !holds(section.sh_offset, section.sh_size)) return {};
  return image_.subspan(section.sh_offset, section.sh_size);
}

SymbolTable ElfFile::symbols(u32 type) const {
  const Elf64_Shdr* table = section_of_type(type);
  if (!table) return {};
  return {entries<Elf64_Sym>(*table), contents(sections_[table->sh_link])};
}

bool ElfFile::needs_library(std::string_view soname) const {
  const Elf64_Shdr* table = section_of_type(SHT_DYNAMIC);
  if (!table) return false;
  const Bytes strings = contents(sections_[table->sh_link]);
  return std::ranges::any_of(entries<Elf64_Dyn>(*table), [&](const Elf64_Dyn& entry) {
    return entry.d_tag == DT_NEEDED && string_at(strings, entry.d_un.d_val) == soname;
  });
}

}  // namespace margay::binary
