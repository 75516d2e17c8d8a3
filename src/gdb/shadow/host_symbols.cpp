#include "gdb/shadow/host_symbols.h"

#include <map>
#include <set>

#include "gdb/shadow/cpp_name.h"

namespace margay::gdb::shadow {
namespace {

constexpr std::string_view kFatbinSymbol = "fatbinData";
constexpr std::string_view kHelperMark = "__device_stub_";

u8 type_of(const Elf64_Sym& symbol) { return ELF64_ST_TYPE(symbol.st_info); }
bool is_local(const Elf64_Sym& symbol) { return ELF64_ST_BIND(symbol.st_info) == STB_LOCAL; }

// Host and device mangle what is private to a file differently, but it demangles alike.
std::string source_name(std::string_view symbol) {
  const Signature signature = signature_of(std::string(symbol));
  std::string name = signature.name.text();
  for (const std::string& parameter : signature.parameters) name += "," + parameter;
  return name;
}

}  // namespace

HostSymbols::HostSymbols(const binary::ElfFile& object) : table_(object.symbols()) {
  if (table_.symbols.empty()) table_ = object.symbols(SHT_DYNSYM);
  for (size_t index = 0; index < table_.symbols.size(); ++index) {
    const Elf64_Sym& symbol = table_.symbols[index];
    if (symbol.st_shndx == SHN_UNDEF) continue;
    by_name_.emplace(table_.name(symbol), &symbol);
    if (table_.name(symbol) == kFatbinSymbol) fatbin_symbols_[symbol.st_value] = index;
  }
}

HostSymbols::Symbols HostSymbols::neighbours(std::span<const u64> fatbins) const {
  const auto is_in_file = [&](size_t index) {
    return index < table_.symbols.size() && is_local(table_.symbols[index]) &&
           type_of(table_.symbols[index]) != STT_FILE;
  };
  Symbols symbols;
  for (const u64 address : fatbins) {
    const auto fatbin = fatbin_symbols_.find(address);
    if (fatbin == fatbin_symbols_.end()) continue;
    size_t index = fatbin->second;
    while (is_in_file(index - 1)) --index;
    for (; is_in_file(index); ++index) symbols.push_back(&table_.symbols[index]);
  }
  return symbols;
}

void HostSymbols::match(const ir::Module& module, ModuleNumber number, std::span<const u64> fatbins,
                        HostObject& found) const {
  std::multimap<std::string, const Elf64_Sym*> locals;
  for (const Elf64_Sym* symbol : neighbours(fatbins)) {
    const std::string_view name = table_.name(*symbol);
    if (name.find(kHelperMark) == std::string_view::npos) {
      if (symbol->st_size > 0) locals.emplace(source_name(name), symbol);
    } else if (type_of(*symbol) == STT_FUNC) {
      found.stubs.push_back({symbol->st_value, symbol->st_value + symbol->st_size, {}, false});
    }
  }
  const auto counterparts = [&](const std::string& name, u8 type) {
    std::set<const Elf64_Sym*> symbols;
    for (auto [at, end] = locals.equal_range(source_name(name)); at != end; ++at) {
      symbols.insert(at->second);
    }
    for (auto [at, end] = by_name_.equal_range(name); at != end; ++at) {
      // Another file's private variable may share a plain name; a kernel's stub may be anywhere.
      if (type == STT_FUNC || !is_local(*at->second)) symbols.insert(at->second);
    }
    std::erase_if(symbols, [&](const Elf64_Sym* symbol) { return type_of(*symbol) != type; });
    return symbols;
  };

  for (const ir::Function& function : module.functions) {
    if (!function.is_kernel) continue;
    for (const Elf64_Sym* stub : counterparts(function.name, STT_FUNC)) {
      found.stubs.push_back({stub->st_value, stub->st_value + stub->st_size, function.name, true});
    }
  }
  for (ir::VariableId id = 0; id < module.variables.size(); ++id) {
    // On the host a managed variable is a pointer to the real one, and needs no help.
    const ir::Variable& variable = module.variables[id];
    if (variable.managed || variable.space == ir::Space::Shared) continue;
    if (signature_of(variable.name).name.is_local) continue;
    for (const Elf64_Sym* twin : counterparts(variable.name, STT_OBJECT)) {
      if (twin->st_size != variable.size) continue;
      found.twins.push_back(
          {twin->st_value, twin->st_value + twin->st_size, variable_cell(number, id)});
    }
  }
}

}  // namespace margay::gdb::shadow
