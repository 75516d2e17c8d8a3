#include "device/code_choice.h"

#include <algorithm>
#include <atomic>
#include <tuple>

#include "ptx/module.h"
#include "sass/assembler.h"
#include "sass/module.h"
#include "support/error.h"
#include "support/log.h"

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

std::vector<std::string> texts_of(const std::vector<const Entry*>& units) {
  std::vector<std::string> texts(units.size());
  std::ranges::transform(units, texts.begin(), &Entry::ptx);
  return texts;
}

std::shared_ptr<const ir::Module> load_ptx(const std::vector<const Entry*>& units,
                                           const std::string& host_object) {
  if (units.size() == 1) return ptx::read_module(units[0]->ptx(), name_of(*units[0], host_object));
  return ptx::link_modules(texts_of(units), host_object);
}

std::vector<u8> assemble(const std::vector<const Entry*>& units, bool separate, u32 arch) {
  const auto any = [&](auto holds) { return std::ranges::any_of(units, holds); };
  const bool specific =
      any([](const Entry* unit) { return unit->variant != Entry::Variant::Plain; });
  return sass::assemble({texts_of(units), fmt::format("sm_{}{}", arch, specific ? "a" : ""),
                         any(&Entry::debug), separate});
}

// Fails now, and not at the first launch, if the code could never be decoded.
std::shared_ptr<const ir::Module> load_cubin(const std::string& name, u32 arch, auto contents) {
  try {
    sass::Disassembler::require(arch);
    return std::make_shared<sass::Module>(contents(), name);
  } catch (const Error& error) {
    throw Error("cannot run {} as sm_{} machine code: {}", name, arch, error.what());
  }
}

bool can_decode(const Entry& cubin) {
  try {
    sass::Disassembler::require(cubin.sm);
    return true;
  } catch (const Error& error) {
    static std::atomic_flag said;
    if (!said.test_and_set()) say("running PTX in place of machine code, as {}", error.what());
    return false;
  }
}

bool runs_ptx(const Options& options, const std::vector<const Entry*>& ptx, const Entry* cubin) {
  if (options.isa != Isa::Auto) return options.isa == Isa::Ptx;
  return !ptx.empty() && (!cubin || cubin->debug || !can_decode(*cubin));
}

}  // namespace

u32 choose_arch(const Options& options, std::span<const binary::RegisteredFatbin> fatbins) {
  if (options.arch) return *options.arch;

  const bool needs_cubin = options.isa == Isa::Sass || options.command == Command::Compare;
  std::optional<u32> newest;
  for (const binary::RegisteredFatbin& fatbin : fatbins) {
    if (!needs_cubin && !choose_ptx(fatbin, kH100).empty()) return kH100;
    for (const Entry& entry : fatbin.entries) {
      if (needs_cubin && (entry.kind != Entry::Kind::Cubin || entry.sm < sass::kOldestArch))
        continue;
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
  if (runs_ptx(options, ptx, cubin)) return load_ptx(ptx, host_object);
  if (cubin) {
    return load_cubin(name_of(*cubin, host_object), cubin->sm, [&] { return cubin->contents(); });
  }
  const bool separate = !best_fit(fatbin.entries, Entry::Kind::Ptx, arch);
  return load_cubin(name_of(*ptx[0], host_object), arch,
                    [&] { return assemble(ptx, separate, arch); });
}

}  // namespace margay::device
