#include "gdb/shadow/unwind_table.h"

#include "sass/byte_reader.h"

namespace margay::gdb::shadow {
namespace {

using sass::ByteReader;

constexpr std::string_view kSection = ".debug_frame";
constexpr u32 kLongFormat = 0xffffffff;
constexpr u64 kFirstRegister = 0x5000000;  // R0. Those of other kinds are not followed.

// The next entry's contents. All are in DWARF's 64-bit format.
ByteReader next_entry(ByteReader& section) {
  if (section.read<u32>() != kLongFormat) {
    throw Error("{} has an entry of an unknown format at {:#x}", kSection, section.offset());
  }
  return section.take(section.read<u64>());
}

// Runs the instructions of a common entry, and then those of one function.
class Rules {
 public:
  explicit Rules(ByteReader common) {
    common.read<u8>();
    common.string();
    code_alignment_ = common.leb128();
    data_alignment_ = common.leb128(true);
    common.leb128();
    is_understood_ = run(common);
  }

  std::optional<Unwinding> finish(ByteReader instructions, u32 size) {
    if (!is_understood_ || !run(instructions)) return std::nullopt;
    advance_to(size);
    return std::move(unwinding_);
  }

 private:
  bool run(ByteReader& bytes) {
    while (!bytes.done()) {
      const u8 opcode = bytes.read<u8>();
      if (opcode == DW_CFA_nop) continue;
      if (opcode == DW_CFA_advance_loc4) {
        advance_to(at_ + bytes.read<u32>() * code_alignment_ / kInstructionBytes);
      } else if (!set_rule(opcode, bytes.leb128() - kFirstRegister, bytes)) {
        return false;
      }
    }
    return true;
  }

  bool set_rule(u8 opcode, u64 number, ByteReader& operands) {
    const bool is_followed = number < unwinding_.preserved.size();
    switch (opcode) {
      case DW_CFA_def_cfa: frame_bytes_ = operands.leb128(); return number == 1;
      case DW_CFA_offset_extended: {
        const s64 offset = operands.leb128() * data_alignment_;
        if (is_followed) saved_[number] = offset;
        return true;
      }
      case DW_CFA_restore_extended: saved_.erase(number); return true;
      case DW_CFA_same_value:
      case DW_CFA_undefined:
        if (is_followed) unwinding_.preserved[number] = opcode == DW_CFA_same_value;
        return true;
      default: return false;
    }
  }

  void advance_to(u32 next) {
    const Span span{std::exchange(at_, next), next};
    add(span, kStackPointer, frame_bytes_);
    for (const auto& [number, offset] : saved_) {
      add(span, *register_named("R", number), frame_bytes_ + offset);
    }
  }

  void add(Span span, RegisterName name, u32 offset) {
    std::vector<Save>& saves = unwinding_.saves;
    const auto [latest, is_first] = latest_.try_emplace(name, saves.size());
    if (!is_first && saves[latest->second].span.end == span.begin &&
        saves[latest->second].offset == offset) {
      saves[latest->second].span.end = span.end;
    } else {
      latest->second = saves.size();
      saves.push_back({span, name, offset});
    }
  }

  u64 code_alignment_;
  s64 data_alignment_;
  bool is_understood_;

  u32 at_ = 0;
  u32 frame_bytes_ = 0;
  std::map<u64, s64> saved_;               // From the caller's stack pointer.
  std::map<RegisterName, size_t> latest_;  // Indexes the saves.
  Unwinding unwinding_;
};

}  // namespace

std::map<ir::FunctionId, Unwinding> read_unwind_table(const sass::Cubin& cubin) {
  const Elf64_Shdr* section = cubin.elf().section(kSection);
  if (!section) return {};
  std::map<u64, ir::FunctionId> functions;  // By where their addresses go.
  for (const sass::Relocation& relocation : cubin.relocations()) {
    const std::optional<sass::Reference>& target = cubin.reference_to(relocation.symbol);
    if (&cubin.elf().sections()[relocation.section] == section && relocation.addend == 0 &&
        target && target->target == ir::Relocation::Target::Function) {
      functions[relocation.offset] = target->id;
    }
  }

  // Each function's entry comes straight after the common one that it uses.
  std::map<ir::FunctionId, Unwinding> table;
  std::optional<ByteReader> common;
  for (ByteReader entries(cubin.elf().contents(*section), kSection); !entries.done();) {
    ByteReader entry = next_entry(entries);
    if (entry.read<u64>() == DW_CIE_ID_64) {
      common = entry;
      continue;
    }
    const auto function = functions.find(entry.offset());
    if (function == functions.end() || !common) continue;
    entry.take(2 * sizeof(u64));
    const u32 size = cubin.placement(function->second).size / kInstructionBytes;
    if (auto rules = Rules(*common).finish(entry, size)) table[function->second] = *rules;
  }
  return table;
}

}  // namespace margay::gdb::shadow
