#include "sass/relocations.h"

#include "sass/byte_reader.h"

namespace margay::sass {
namespace {

// A REL row leaves its addend in the bytes that it changes.
s64 addend_in_place(const binary::ElfFile& elf, const Relocation& relocation) {
  const Elf64_Shdr& section = elf.sections()[relocation.section];
  ByteReader bytes(elf.contents(section), elf.name(section));
  bytes.take(relocation.offset);
  switch (relocation.type) {
    case Relocation::kAddress:
    case Relocation::kGenericAddress: return bytes.read<s64>();
    case Relocation::kLowWord: return bytes.read<s64>() >> 32;
    default: return 0;
  }
}

}  // namespace

std::vector<Relocation> read_relocations(const binary::ElfFile& elf) {
  std::vector<Relocation> all;
  const size_t symbols = elf.symbols().symbols.size();
  for (const Elf64_Shdr& table : elf.sections()) {
    const auto add = [&](u64 offset, u64 info, s64 addend) -> Relocation& {
      if (table.sh_info >= elf.sections().size() || ELF64_R_SYM(info) >= symbols) {
        throw Error("{} names a section or a symbol that does not exist", elf.name(table));
      }
      return all.emplace_back(Relocation{table.sh_info, offset, static_cast<u32>(info),
                                         static_cast<u32>(ELF64_R_SYM(info)), addend});
    };
    if (table.sh_type == SHT_RELA) {
      for (const auto& row : elf.entries<Elf64_Rela>(table)) {
        add(row.r_offset, row.r_info, row.r_addend);
      }
    } else if (table.sh_type == SHT_REL) {
      for (const auto& row : elf.entries<Elf64_Rel>(table)) {
        Relocation& added = add(row.r_offset, row.r_info, 0);
        added.addend = addend_in_place(elf, added);
      }
    }
  }
  return all;
}

}  // namespace margay::sass
