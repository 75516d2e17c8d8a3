#include "device/code_choice.h"

#include <algorithm>
#include <tuple>

#include "ptx/module.h"
#include "support/error.h"

namespace margay::device {
namespace {

using Entry = binary::FatbinEntry;
using Entries = std::vector<Entry>;

constexpr u32 kH100 = 90;

bool runs_on(const Entry& entry, u32 arch) {
  if (entry.variant == Entry::Variant::Architecture) return entry.sm == arch;
  const bool portable = entry.kind == Entry::Kind::Ptx && entry.variant == Entry::Variant::Plain;
  return entry.sm <= arch && (portable || entry.sm / 10 == arch / 10);
}

// The newest that fits, and of those the one that may use the most instructions.
const Entry* best_fit(const Entries& entries, Entry::Kind kind, u32 arch) {
  const auto merit = [](const Entry& entry) {
    return std::tuple(entry.sm, entry.variant == Entry::Variant::Architecture,
                      entry.variant == Entry::Variant::Family);
  };
  const Entry* best = nullptr;
  for (const Entry& entry : entries) {
    if (entry.kind != kind || !runs_on(entry, arch)) continue;
    if (!best || merit(entry) > merit(*best)) best = &entry;
  }
  return best;
}

// One entry, or with -rdc one for each unit that was linked.
std::vector<const Entry*> choose_ptx(const binary::RegisteredFatbin& fatbin, u32 arch) {
  if (const Entry* whole = best_fit(fatbin.entries, Entry::Kind::Ptx, arch)) return {whole};
  std::vector<const Entry*> units;
  for (const Entries& unit : fatbin.linked_from) {
    if (const Entry* entry = best_fit(unit, Entry::Kind::Ptx, arch)) units.push_back(entry);
  }
  return units;
}

std::string name_of(const Entry& entry, const std::string& host_object) {
  return entry.name.empty() ? host_object : std::string(entry.name);
}

std::shared_ptr<const ir::Module> load_ptx(const std::vector<const Entry*>& units,
                                           const std::string& host_object) {
  if (units.size() == 1) return ptx::read_module(units[0]->ptx(), name_of(*units[0], host_object));
  std::vector<std::string> texts(units.size());
  std::ranges::transform(units, texts.begin(), &Entry::ptx);
  return ptx::link_modules(std::move(texts), host_object);
}

std::shared_ptr<const ir::Module> load_cubin(const Entry& cubin, const std::string& host_object) {
  throw Error("{}: margay cannot run sm_{} machine code; build it with PTX and use --isa=ptx",
              name_of(cubin, host_object), cubin.sm);
}

}  // namespace

u32 choose_arch(const Options& options, std::span<const binary::RegisteredFatbin> fatbins) {
  if (options.arch) return *options.arch;

  const bool needs_cubin = options.isa == Isa::Sass || options.command == Command::Compare;
  std::optional<u32> newest;
  for (const binary::RegisteredFatbin& fatbin : fatbins) {
    if (!needs_cubin && !choose_ptx(fatbin, kH100).empty()) return kH100;
    for (const Entry& entry : fatbin.entries) {
      if (needs_cubin && entry.kind != Entry::Kind::Cubin) continue;
      if (runs_on(entry, kH100)) return kH100;
      newest = std::max(entry.sm, newest.value_or(0));
    }
  }
  return newest.value_or(kH100);
}

std::shared_ptr<const ir::Module> load_module(const binary::RegisteredFatbin& fatbin,
                                              const Options& options, u32 arch,
                                              const std::string& host_object) {
  const std::vector<const Entry*> ptx = choose_ptx(fatbin, arch);
  const Entry* cubin = best_fit(fatbin.entries, Entry::Kind::Cubin, arch);
  if (ptx.empty() && !cubin) return nullptr;

  if (options.isa == Isa::Ptx && ptx.empty()) {
    throw Error("{} has no PTX for sm_{}; build it with -arch=sm_{}, which includes PTX",
                name_of(*cubin, host_object), arch, arch);
  }
  if (options.isa == Isa::Sass && !cubin) {
    throw Error("{} has no machine code for sm_{}; build it with -arch=sm_{}",
                name_of(*ptx[0], host_object), arch, arch);
  }
  return options.isa == Isa::Sass || ptx.empty() ? load_cubin(*cubin, host_object)
                                                 : load_ptx(ptx, host_object);
}

}  // namespace margay::device
