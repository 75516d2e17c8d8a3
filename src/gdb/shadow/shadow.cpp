#include "gdb/shadow/shadow.h"

#include "binary/elf.h"
#include "gdb/shadow/translate.h"
#include "support/error.h"

namespace margay::gdb::shadow {
namespace {

// Part of every shadow's name, so that another version of margay makes its own.
constexpr std::string_view kMakers =
#include "shadow_makers.inc"
    ;

// Never zero, which is kIdlePc's.
ModuleNumber number_from(const std::string& key) {
  const u32 bits = std::stoul(key.substr(0, 8), nullptr, 16);
  return ModuleNumber{1 + bits % (kModuleNumbers - 1)};
}

template <class Record>
std::span<const Record> table(const binary::ElfFile& elf, std::string_view name) {
  const Elf64_Shdr* section = elf.section(name);
  return section ? elf.entries<Record>(*section) : std::span<const Record>();
}

}  // namespace

Shadow::Shadow(const ir::Module& module) try {
  const std::unique_ptr<Source> source =
      module.isa == ir::Isa::Ptx ? ptx_source(module) : cubin_source(module);
  std::vector<std::string_view> parts = source->contents();
  parts.push_back(kMakers);
  const std::string key = cache_key(parts);

  const Cache cache("shadows");
  file_ = {cache.path_of(key), number_from(key)};
  entry_ = cache.find(key);
  if (!entry_) {
    cache.store(key, translate(module, file_.module, *source));
    entry_ = cache.find(key);
  }
  if (!entry_) throw Error("{} was removed as soon as it was written", file_.path);

  const binary::ElfFile elf(entry_->contents);
  functions_ = table<FunctionRecord>(elf, kFunctionsSection);
  homes_ = table<Home>(elf, kHomesSection);
  saves_ = table<Save>(elf, kSavesSection);
  if (functions_.size() != module.functions.size()) {
    throw Error("{} is from another version of margay; remove it", file_.path);
  }
} catch (const Error& error) {
  throw Error("cannot describe {} to gdb: {}", module.name, error.what());
}

}  // namespace margay::gdb::shadow
