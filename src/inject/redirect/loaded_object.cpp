#include "inject/redirect/loaded_object.h"

#include <sys/auxv.h>

#include <cstring>

namespace margay::inject {
namespace {

bool is_executable(const link_map& map) { return map.l_name[0] == '\0'; }
const char* executed_path() { return reinterpret_cast<const char*>(getauxval(AT_EXECFN)); }

}  // namespace

std::optional<LoadedObject> LoadedObject::open(const link_map& map) {
  if (!is_executable(map)) return open(map, map.l_name);
  // After `ld.so PROGRAM`, /proc/self/exe is the loader.
  auto object = open(map, "/proc/self/exe");
  return object ? std::move(object) : open(map, executed_path());
}

std::optional<LoadedObject> LoadedObject::open(const link_map& map, const char* path) {
  auto file = MappedFile::try_open(path);
  const auto elf = file ? binary::ElfFile::try_open(file->bytes()) : std::nullopt;
  const Elf64_Shdr* dynamic = elf ? elf->section(".dynamic") : nullptr;
  if (!dynamic || map.l_addr + dynamic->sh_addr != reinterpret_cast<Elf64_Addr>(map.l_ld)) {
    return std::nullopt;
  }
  return LoadedObject(map, std::move(*file), *elf);
}

const char* LoadedObject::name() const {
  return is_executable(*map_) ? executed_path() : map_->l_name;
}

binary::SymbolTable LoadedObject::symbols() const {
  return elf_.symbols(is_stripped() ? SHT_DYNSYM : SHT_SYMTAB);
}

const char* file_name(const char* path) {
  const char* slash = std::strrchr(path, '/');
  return slash ? slash + 1 : path;
}

}  // namespace margay::inject
