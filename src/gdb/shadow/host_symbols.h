#pragma once

#include <span>
#include <string>
#include <unordered_map>
#include <vector>

#include "binary/elf.h"
#include "gdb/shadow/host_object.h"
#include "ir/module.h"

namespace margay::gdb::shadow {

// Finds what nvcc put in host code for a module's kernels and variables.
class HostSymbols {
 public:
  explicit HostSymbols(const binary::ElfFile& object);

  // `fatbins` are the addresses of the module's fatbin and of those that it was linked from.
  void match(const ir::Module& module, ModuleNumber number, std::span<const u64> fatbins,
             HostObject& found) const;

 private:
  using Symbols = std::vector<const Elf64_Sym*>;

  // The local symbols of the object files that those fatbins came in.
  Symbols neighbours(std::span<const u64> fatbins) const;

  binary::SymbolTable table_;
  std::unordered_multimap<std::string_view, const Elf64_Sym*> by_name_;
  std::unordered_map<u64, size_t> fatbin_symbols_;  // Indices, by address.
};

}  // namespace margay::gdb::shadow
