// The part of Cubin that turns data sections into variables.

#include <algorithm>
#include <bit>
#include <charconv>
#include <cstring>
#include <utility>

#include "sass/cubin.h"
#include "support/error.h"

namespace margay::sass {
namespace {

using Target = ir::Relocation::Target;

constexpr u8 kManagedFlag = 4;  // In st_other.

// The compiler may read a bank in pieces this wide, whatever is declared there.
constexpr u32 kWidestRead = 16;
constexpr u32 kMostSharedBytes = 1U << 24;

// N in .nv.constantN and in .nv.constantN.function.
std::optional<u32> bank_number(std::string_view section) {
  constexpr std::string_view kPrefix = ".nv.constant";
  if (!section.starts_with(kPrefix)) return std::nullopt;
  u32 number = 0;
  const auto result = std::from_chars(section.begin() + kPrefix.size(), section.end(), number);
  return result.ec == std::errc() ? std::optional(number) : std::nullopt;
}

struct PointerPart {
  bool generic;
  u8 first_byte = 0;
  u8 size = sizeof(u64);
};

std::optional<PointerPart> pointer_part(u32 type) {
  if (type == Relocation::kAddress) return PointerPart{false};
  if (type == Relocation::kGenericAddress) return PointerPart{true};
  const u32 byte = type - Relocation::kFirstAddressByte;
  if (byte >= 2 * sizeof(u64)) return std::nullopt;
  return PointerPart{type >= Relocation::kFirstGenericAddressByte, static_cast<u8>(byte % 8), 1};
}

void append(ir::Variable& variable, binary::Bytes bytes) {
  const std::span<const std::byte> added = std::as_bytes(bytes);
  variable.initial.insert(variable.initial.end(), added.begin(), added.end());
}

}  // namespace

// Bank 0 belongs to the launch. Every function's literals are kept in one variable between them.
void Cubin::read_banks() {
  std::optional<ir::VariableId> literals;
  const auto new_variable = [&](std::string name) {
    module_.variables.push_back({std::move(name), ir::Space::Constant, 0, kWidestRead});
    return static_cast<ir::VariableId>(module_.variables.size() - 1);
  };
  for (u32 index = 0; index < elf_.sections().size(); ++index) {
    const Elf64_Shdr& section = elf_.sections()[index];
    const u32 number = bank_number(elf_.name(section)).value_or(0);
    if (number == 0) continue;
    CodeSection* owner = code_at(section.sh_info);
    if (owner && !literals) literals = new_variable("literal constants");
    const ir::VariableId id =
        owner ? *literals : new_variable(fmt::format("constant bank {}", number));

    ir::Variable& variable = module_.variables[id];
    const binary::Bytes bytes = elf_.contents(section);
    const auto offset = static_cast<u32>(variable.size);
    append(variable, bytes);
    variable.size = align_up(offset + bytes.size(), owner ? kWidestRead : sizeof(u32));
    variable.initial.resize(variable.size);
    pieces_[{index, 0}] = {id, bytes.size(), offset};
    (owner ? owner->banks : banks_)[number] = {id, offset, owner ? bytes : binary::Bytes()};
  }
}

void Cubin::read_variables() {
  for (u32 index = 0; index < symbols_.symbols.size(); ++index) {
    const Elf64_Sym& symbol = symbols_.symbols[index];
    if (symbol.st_shndx >= elf_.sections().size() || symbol.st_size == 0) continue;
    if (ELF64_ST_TYPE(symbol.st_info) != STT_SECTION) add_variable(index);
  }
}

// Each global is a variable by itself. Code addresses a bank as a whole, so constants are parts.
void Cubin::add_variable(u32 symbol) {
  const Elf64_Sym& entry = symbols_.symbols[symbol];
  const Elf64_Shdr& section = elf_.sections()[entry.st_shndx];
  const bool global = elf_.name(section).starts_with(".nv.global");
  const std::optional<Reference> bank = global ? std::nullopt : locate(entry.st_shndx, 0);
  if (!global && (!bank || code_at(section.sh_info))) return;

  ir::Variable variable{std::string(symbols_.name(entry)),
                        global ? ir::Space::Global : ir::Space::Constant, entry.st_size};
  const binary::Bytes bytes = elf_.contents(section);
  const u64 room = bytes.empty() && global ? section.sh_size : bytes.size();
  if (entry.st_value > room || entry.st_size > room - entry.st_value) {
    throw Error("variable {} does not lie inside its section", variable.name);
  }
  const auto id = static_cast<ir::VariableId>(module_.variables.size());
  if (global) {
    variable.alignment = 1U << std::countr_zero(entry.st_value | section.sh_addralign | 256);
    variable.managed = (entry.st_other & kManagedFlag) != 0;
    if (!bytes.empty()) append(variable, bytes.subspan(entry.st_value, entry.st_size));
    pieces_[{entry.st_shndx, entry.st_value}] = {id, entry.st_size};
  } else {
    variable.part_of = {bank->id, static_cast<u32>(entry.st_value)};
  }
  references_[symbol] = {Target::Variable, id};
  module_.variables.push_back(std::move(variable));
}

// From sm_90 a section's size includes the kilobyte that is not the program's.
void Cubin::read_shared_layouts() {
  const u32 begin = module_.arch >= 90 ? ir::kSharedBase : 0;
  for (ir::Function& function : module_.functions) {
    if (function.is_kernel) function.shared = {begin, begin};
  }
  for (const Elf64_Shdr& section : elf_.sections()) {
    const CodeSection* owner = code_at(section.sh_info);
    if (!owner || !owner->functions.contains(0)) continue;
    if (!elf_.name(section).starts_with(".nv.shared.")) continue;
    if (section.sh_size > kMostSharedBytes) throw Error("{} is too large", elf_.name(section));
    module_.functions[owner->functions.at(0)].shared = {begin,
                                                        std::max<u32>(begin, section.sh_size)};
  }
}

std::optional<Reference> Cubin::locate(u32 section, u64 offset) const {
  const auto after = pieces_.upper_bound({section, offset});
  if (after == pieces_.begin()) return std::nullopt;
  const auto piece = std::prev(after);
  if (piece->first.first != section) return std::nullopt;
  const u64 inside = offset - piece->first.second;
  if (inside >= piece->second.size) return std::nullopt;
  return Reference{Target::Variable, piece->second.variable,
                   static_cast<s64>(piece->second.offset + inside)};
}

void Cubin::relocate_data(const Relocation& relocation) {
  const std::optional<Reference> place = locate(relocation.section, relocation.offset);
  if (!place) return;  // Debugging information.
  if (CodeSection* owner = code_at(elf_.sections()[relocation.section].sh_info)) {
    for (auto& [number, bank] : owner->banks) bank.literals = {};
  }
  ir::Variable& variable = module_.variables[place->id];
  const auto offset = static_cast<u64>(place->addend);
  const Elf64_Sym& symbol = symbols_.symbols[relocation.symbol];
  const std::optional<Reference> to = resolve(relocation);
  const std::optional<PointerPart> part = pointer_part(relocation.type);
  if (!to || !part || offset + part->size > variable.initial.size()) {
    flaws_[{place->id, offset}] = fmt::format("relocation {} against {} in {}", relocation.type,
                                              symbols_.name(symbol), variable.name);
  } else if (!part->generic && to->target == Target::Variable &&
             module_.variables[to->id].space == ir::Space::Constant) {
    const u64 in_bank = (symbol.st_value + relocation.addend) >> (8 * part->first_byte);
    std::memcpy(&variable.initial[offset], &in_bank, part->size);
  } else {
    variable.relocations.push_back(
        {offset, to->target, to->id, to->addend, part->first_byte, part->size});
    note_pointer(*to);
  }
}

// A pointer to a flawed variable would let code read it unnoticed.
void Cubin::spread_flaws() {
  for (size_t known = 0; std::exchange(known, flaws_.size()) != flaws_.size();) {
    for (ir::VariableId id = 0; id < module_.variables.size(); ++id) {
      for (const ir::Relocation& pointer : module_.variables[id].relocations) {
        const std::string* flaw =
            pointer.target == Target::Variable ? flaw_in(pointer.id) : nullptr;
        if (flaw) flaws_.try_emplace({id, pointer.offset}, *flaw);
      }
    }
  }
}

// The linker moves a function's literals into the bank of each kernel that calls it, at the same
// offsets in all of them.
const Bank* Cubin::bank(const CodeSection& section, u32 number) const {
  for (const Banks* banks : {&section.banks, &banks_}) {
    if (const auto found = banks->find(number); found != banks->end()) return &found->second;
  }
  for (const auto& [index, caller] : code_) {
    if (!caller.banks.contains(number)) continue;
    if (std::ranges::count(reached_from(caller), &section) > 0) return &caller.banks.at(number);
  }
  return nullptr;
}

const std::string* Cubin::flaw_in(ir::VariableId variable, u64 begin, u64 end) const {
  // One that starts a pointer's length earlier still reaches these bytes.
  const auto found = flaws_.lower_bound({variable, begin - std::min<u64>(begin, sizeof(u64) - 1)});
  return found != flaws_.end() && found->first < std::pair(variable, end) ? &found->second
                                                                          : nullptr;
}

}  // namespace margay::sass
