// The part of Cubin that finds the code. cubin_data.cpp has the rest.

#include "sass/cubin.h"

#include <algorithm>
#include <set>
#include <utility>

#include "support/error.h"

namespace margay::sass {
namespace {

using Target = ir::Relocation::Target;

constexpr u8 kKernelFlag = 0x10;  // In st_other.

u32 arch_of(const Elf64_Ehdr& header) {
  if (header.e_machine != EM_CUDA) throw Error("it is not a cubin");
  if (header.e_type != ET_EXEC) throw Error("its device code has not been linked");
  return (header.e_ident[EI_ABIVERSION] < 8 ? header.e_flags : header.e_flags >> 8) & 0xff;
}

// CUB picks its algorithms by this, and fails if it is not one that the program was built for.
u32 source_arch_of(const binary::ElfFile& elf) {
  constexpr size_t kInNote = 26;
  const Elf64_Shdr* note = elf.section(".note.nv.cuinfo");
  if (note && elf.contents(*note).size() > kInNote) return elf.contents(*note)[kInNote];
  return elf.header().e_ident[EI_ABIVERSION] < 8 ? elf.header().e_flags >> 16 & 0xff
                                                 : arch_of(elf.header());
}

// A kernel's own copy of a subroutine is called $kernel$subroutine.
std::string_view without_owner(std::string_view name) {
  return name.starts_with('$') ? name.substr(name.rfind('$') + 1) : name;
}

}  // namespace

Cubin::Cubin(std::vector<u8> image, ir::Module& module)
    : image_(std::move(image)),
      elf_(image_),
      symbols_(elf_.symbols()),
      relocations_(read_relocations(elf_)),
      module_(module),
      references_(symbols_.symbols.size()) {
  module_.arch = arch_of(elf_.header());
  module_.source_arch = source_arch_of(elf_);
  read_functions();
  measure_functions();
  read_banks();
  read_variables();
  read_shared_layouts();
  for (const Relocation& relocation : relocations_) {
    if (code_.contains(relocation.section)) {
      relocate_code(relocation);
    } else {
      relocate_data(relocation);
    }
  }
  spread_flaws();
}

void Cubin::read_functions() {
  std::map<u32, Attributes> attributes = read_attributes(elf_);
  for (u32 index = 0; const Elf64_Shdr& section : elf_.sections()) {
    if (section.sh_type == SHT_PROGBITS && (section.sh_flags & SHF_EXECINSTR) != 0) {
      code_[index] = {index, elf_.contents(section), attributes[owner_of(section)]};
    }
    ++index;
  }
  for (u32 index = 0; index < symbols_.symbols.size(); ++index) {
    if (ELF64_ST_TYPE(symbols_.symbols[index].st_info) == STT_FUNC) {
      add_function(index, attributes[index]);
    }
  }
}

void Cubin::add_function(u32 symbol, const Attributes& attributes) {
  const Elf64_Sym& entry = symbols_.symbols[symbol];
  const std::string_view name = symbols_.name(entry);
  CodeSection* section = code_at(entry.st_shndx);
  auto id = static_cast<ir::FunctionId>(module_.functions.size());
  if (section) {
    if (entry.st_value >= section->bytes.size() ||
        (entry.st_value | section->bytes.size()) % kInstructionBytes != 0) {
      throw Error("function {} does not lie on whole instructions of its section", name);
    }
    id = section->functions.try_emplace(entry.st_value, id).first->second;
  }
  references_[symbol] = {Target::Function, id};
  if (id < module_.functions.size()) return;  // Another name for the same code.

  ir::Function function{.name = std::string(without_owner(name)), .address_taken = false};
  if (section && (entry.st_other & kKernelFlag) != 0) {
    function.is_kernel = true;
    function.parameters = attributes.parameters;
    function.max_threads = attributes.max_threads;
    function.required_block = attributes.required_block;
    function.required_cluster = attributes.required_cluster;
    function.registers = attributes.registers;
  }
  most_registers_ = std::max(most_registers_, attributes.registers);
  module_.functions.push_back(std::move(function));
  placements_.push_back({section, static_cast<u32>(entry.st_value)});
}

// A kernel's symbol covers its subroutines too, so each function ends where the next begins.
void Cubin::measure_functions() {
  for (Placement& placement : placements_) {
    if (!placement.section) continue;
    const auto& functions = placement.section->functions;
    const auto next = functions.upper_bound(placement.offset);
    const u64 end = next == functions.end() ? placement.section->bytes.size() : next->first;
    placement.size = end - placement.offset;
  }
}

void Cubin::relocate_code(const Relocation& relocation) {
  const std::string_view name = symbols_.name(symbols_.symbols[relocation.symbol]);
  const u32 instruction = relocation.offset / kInstructionBytes * kInstructionBytes;
  const std::optional<Reference> reference = resolve(relocation);
  code_[relocation.section].patches[instruction] = {relocation.type, reference, std::string(name)};
  if (reference && relocation.type == Relocation::kLowWord) note_pointer(*reference);
}

// An address inside a function is only a return address.
void Cubin::note_pointer(const Reference& to) {
  if (to.target == Target::Function && to.addend == 0)
    module_.functions[to.id].address_taken = true;
}

std::optional<Reference> Cubin::resolve(const Relocation& relocation) const {
  std::optional<Reference> reference = references_[relocation.symbol];
  if (reference) {
    reference->addend += relocation.addend;
    return reference;
  }
  const Elf64_Sym& symbol = symbols_.symbols[relocation.symbol];
  return locate(symbol.st_shndx, symbol.st_value + relocation.addend);
}

CodeSection* Cubin::code_at(u32 section) {
  const auto found = code_.find(section);
  return found == code_.end() ? nullptr : &found->second;
}

std::vector<const CodeSection*> Cubin::reached_from(const CodeSection& section) const {
  std::vector<const CodeSection*> sections{&section};
  std::set<const CodeSection*> seen_sections{&section, nullptr};
  std::vector<ir::VariableId> variables;
  std::set<ir::VariableId> seen_variables;
  const auto visit = [&](Target target, u32 id) {
    if (target == Target::Variable) {
      if (seen_variables.insert(id).second) variables.push_back(id);
    } else if (seen_sections.insert(placements_[id].section).second) {
      sections.push_back(placements_[id].section);
    }
  };
  // NOLINTNEXTLINE(modernize-loop-convert): the list grows as it is scanned.
  for (size_t next = 0; next < sections.size(); ++next) {
    for (const auto& [offset, patch] : sections[next]->patches) {
      if (patch.reference) visit(patch.reference->target, patch.reference->id);
    }
    while (!variables.empty()) {
      const ir::Variable& variable = module_.variables[variables.back()];
      variables.pop_back();
      for (const ir::Relocation& pointer : variable.relocations) visit(pointer.target, pointer.id);
    }
  }
  return sections;
}

}  // namespace margay::sass
