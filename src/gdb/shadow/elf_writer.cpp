#include "gdb/shadow/elf_writer.h"

namespace margay::gdb::shadow {

ElfWriter::ElfWriter() : sections_(1) {
  file_.put<Elf64_Ehdr>({});
  symbols_.put<Elf64_Sym>({});
  add_name("");
}

u32 ElfWriter::add_name(std::string_view name) {
  const u32 offset = names_.size();
  names_.string(name);
  return offset;
}

Elf64_Shdr& ElfWriter::add(std::string_view name, u32 type, std::span<const u8> contents) {
  file_.align(8);
  sections_.push_back({.sh_name = add_name(name),
                       .sh_type = type,
                       .sh_offset = file_.size(),
                       .sh_size = contents.size(),
                       .sh_addralign = 1});
  file_.append(contents);
  return sections_.back();
}

void ElfWriter::add_section(std::string_view name, std::span<const u8> contents) {
  if (!contents.empty()) add(name, SHT_PROGBITS, contents);
}

void ElfWriter::add_code(std::string_view name, u64 address, u64 size) {
  code_section_ = sections_.size();
  Elf64_Shdr& section = add(name, SHT_NOBITS, {});
  section.sh_flags = SHF_ALLOC | SHF_EXECINSTR;
  section.sh_addr = address;
  section.sh_size = size;
}

void ElfWriter::add_function(std::string_view name, u64 address, u64 size) {
  symbols_.put<Elf64_Sym>({.st_name = add_name(name),
                           .st_info = ELF64_ST_INFO(STB_GLOBAL, STT_FUNC),
                           .st_shndx = code_section_,
                           .st_value = address,
                           .st_size = size});
}

std::vector<u8> ElfWriter::finish() {
  Elf64_Shdr& symbols = add(".symtab", SHT_SYMTAB, symbols_.bytes());
  const u16 names_index = sections_.size();
  symbols.sh_link = names_index;
  symbols.sh_info = 1;  // The first global symbol.
  symbols.sh_entsize = sizeof(Elf64_Sym);

  // The string table holds its own name, so its contents come after that is added.
  Elf64_Shdr& names = add(".strtab", SHT_STRTAB, {});
  names.sh_size = names_.size();
  file_.append(names_.bytes());

  file_.align(8);
  file_.put_at<Elf64_Ehdr>(
      0, {.e_ident = {ELFMAG0, ELFMAG1, ELFMAG2, ELFMAG3, ELFCLASS64, ELFDATA2LSB, EV_CURRENT},
          .e_type = ET_EXEC,
          .e_machine = EM_X86_64,
          .e_version = EV_CURRENT,
          .e_shoff = file_.size(),
          .e_ehsize = sizeof(Elf64_Ehdr),
          .e_shentsize = sizeof(Elf64_Shdr),
          .e_shnum = static_cast<u16>(sections_.size()),
          .e_shstrndx = names_index});
  for (const Elf64_Shdr& section : sections_) file_.put<Elf64_Shdr>(section);
  return file_.take();
}

}  // namespace margay::gdb::shadow
