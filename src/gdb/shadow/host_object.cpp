#include "gdb/shadow/host_object.h"

#include <algorithm>
#include <set>

#include "binary/fatbin.h"
#include "device/code_choice.h"
#include "gdb/shadow/host_symbols.h"
#include "gdb/shadow/shadow.h"
#include "support/error.h"

namespace margay::gdb::shadow {
namespace {

// The addresses of the fatbins that the device linker made. Only their wrappers say so.
std::set<u64> linked_fatbins(const binary::ElfFile& object) {
  struct Wrapper {
    u32 magic;
    u32 version;
    u64 fatbin;
    u64 linked_from;
  };
  constexpr u32 kLinkedVersion = 2;

  const Elf64_Shdr* section = object.section(".nvFatBinSegment");
  const Elf64_Shdr* relocations = object.section(".rela.dyn");
  if (!section) return {};
  std::set<u64> addresses;
  u64 pointer = section->sh_addr + offsetof(Wrapper, fatbin);
  for (const Wrapper& wrapper : object.entries<Wrapper>(*section)) {
    if (wrapper.version == kLinkedVersion) {
      addresses.insert(wrapper.fatbin);
      // Some linkers leave the pointer for the loader to fill in.
      if (wrapper.fatbin == 0 && relocations) {
        for (const Elf64_Rela& relocation : object.entries<Elf64_Rela>(*relocations)) {
          if (relocation.r_offset == pointer) addresses.insert(relocation.r_addend);
        }
      }
    }
    pointer += sizeof(Wrapper);
  }
  return addresses;
}

// What the program will register, and where the fatbins are that it comes from.
struct Registrations {
  std::vector<binary::RegisteredFatbin> fatbins;
  std::vector<std::vector<u64>> addresses;
};

Registrations registrations_of(const binary::ElfFile& object) {
  const std::vector<binary::EmbeddedFatbin> embedded = binary::find_fatbins(object);
  const std::set<u64> linked = linked_fatbins(object);
  Registrations all;
  for (const binary::EmbeddedFatbin& fatbin : embedded) {
    if (fatbin.relocatable) continue;
    const bool is_linked = linked.contains(fatbin.address);
    binary::RegisteredFatbin registered{fatbin.entries};
    std::vector<u64> addresses{fatbin.address};
    for (const binary::EmbeddedFatbin& unit : embedded) {
      if (!is_linked || !unit.relocatable) continue;
      registered.linked_from.push_back(unit.entries);
      addresses.push_back(unit.address);
    }
    // nvcc runs the device linker even with nothing to link, and never registers the result.
    if (is_linked && registered.linked_from.empty()) continue;
    all.fatbins.push_back(std::move(registered));
    all.addresses.push_back(std::move(addresses));
  }
  return all;
}

}  // namespace

HostObject describe_host_object(const std::string& path, const Options& options) {
  const MappedFile file = MappedFile::open(path);
  const binary::ElfFile object(file.bytes());
  const Registrations registrations = registrations_of(object);
  // A stripped object's own copy of the runtime cannot be replaced, so its code never runs here.
  const bool can_run = !object.symbols().symbols.empty() ||
                       object.symbols(SHT_DYNSYM).find("__cudaRegisterFatBinary");
  if (registrations.fatbins.empty() || !can_run) return {};

  const u32 arch = device::choose_arch(options, registrations.fatbins);
  const HostSymbols symbols(object);
  HostObject found;
  for (size_t index = 0; index < registrations.fatbins.size(); ++index) {
    try {
      const auto module = device::load_module(registrations.fatbins[index], options, arch, path);
      if (!module || (module->functions.empty() && module->variables.empty())) continue;
      const ShadowFile shadow = Shadow(*module).file();
      symbols.match(*module, shadow.module, registrations.addresses[index], found);
      if (std::ranges::count(found.shadows, shadow.path, &ShadowFile::path) == 0) {
        found.shadows.push_back(shadow);
      }
    } catch (const Error& error) {
      found.problems.emplace_back(error.what());
    }
  }
  return found;
}

}  // namespace margay::gdb::shadow
