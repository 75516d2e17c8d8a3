#include "sass/line_table.h"

#include <dwarf.h>

#include <algorithm>
#include <functional>
#include <tuple>

namespace margay::sass {
namespace {

constexpr std::string_view kSection = ".debug_line";

// Its operands: the row of this sequence that made the call, from 1, and the callee's name.
constexpr u8 kSetInlinedCall = 0x90;

// Where each DW_LNE_set_address points: by its operand's offset, a code section and an offset.
using Starts = std::map<u64, std::pair<u32, u64>>;

Starts find_starts(const Cubin& cubin, const Elf64_Shdr& table) {
  Starts starts;
  const binary::SymbolTable symbols = cubin.elf().symbols();
  for (const Relocation& relocation : cubin.relocations()) {
    if (&cubin.elf().sections()[relocation.section] != &table) continue;
    const Elf64_Sym& symbol = symbols.symbols[relocation.symbol];
    starts[relocation.offset] = {symbol.st_shndx, symbol.st_value + relocation.addend};
  }
  return starts;
}

}  // namespace

// Runs one compilation unit's line program.
class LineTable::Unit {
 public:
  Unit(LineTable& table, const Starts& starts, Bytes strings, ByteReader bytes)
      : table_(table), starts_(starts), strings_(strings), bytes_(bytes) {}

  void run() {
    const u16 version = bytes_.read<u16>();
    if (version > 3) throw Error("{} has version {}, which margay cannot read", kSection, version);
    read_header(bytes_.take(bytes_.read<u32>()));
    start_sequence();
    while (!bytes_.done()) step(bytes_.read<u8>());
  }

 private:
  void read_header(ByteReader header) {
    instruction_bytes_ = header.read<u8>();
    header.read<u8>();
    line_base_ = header.read<s8>();
    line_range_ = std::max<u8>(header.read<u8>(), 1);
    operand_counts_.resize(header.read<u8>());
    for (size_t i = 1; i < operand_counts_.size(); ++i) operand_counts_[i] = header.read<u8>();

    std::vector<std::string_view> folders{""};
    for (auto name = header.string(); !name.empty(); name = header.string()) {
      folders.push_back(name);
    }
    first_file_ = table_.files_.size();
    for (auto name = header.string(); !name.empty(); name = header.string()) {
      const u64 folder = header.leb128();
      header.leb128();
      header.leb128();
      const bool alone = folder == 0 || folder >= folders.size() || name.starts_with('/');
      table_.files_.push_back(alone ? std::string(name)
                                    : fmt::format("{}/{}", folders[folder], name));
    }
    if (!header.done()) first_string_ = header.read<u32>();
  }

  void step(u8 opcode) {
    if (opcode >= operand_counts_.size()) {
      advance_as(opcode);
      row_.line += line_base_ + static_cast<s32>((opcode - operand_counts_.size()) % line_range_);
      return add_row();
    }
    switch (opcode) {
      case 0: return extended(bytes_.take(bytes_.leb128()));
      case DW_LNS_copy: return add_row();
      case DW_LNS_const_add_pc: return advance_as(255);
      case DW_LNS_advance_pc: row_.offset += bytes_.leb128() * instruction_bytes_; break;
      case DW_LNS_fixed_advance_pc: row_.offset += bytes_.read<u16>(); break;
      case DW_LNS_advance_line: row_.line += bytes_.leb128(true); break;
      case DW_LNS_set_file: row_.file = first_file_ + bytes_.leb128() - 1; break;
      case DW_LNS_set_column: row_.column = bytes_.leb128(); break;
      default:
        for (u32 i = 0; i < operand_counts_[opcode]; ++i) bytes_.leb128();
    }
  }

  void extended(ByteReader operands) {
    const u8 opcode = operands.read<u8>();
    if (opcode == DW_LNE_end_sequence) {
      row_.line = 0;
      add_row();
      start_sequence();
    } else if (opcode == DW_LNE_set_address) {
      const auto start = starts_.find(operands.offset());
      if (start == starts_.end()) return;  // The linker dropped the function.
      rows_ = &table_.rows_[start->second.first];
      first_row_ = rows_->size();
      row_.offset = start->second.second;
    } else if (opcode == kSetInlinedCall) {
      const u64 call = operands.leb128();
      row_.inlined_at.reset();
      row_.function = {};
      if (!rows_ || call == 0 || call > rows_->size() - first_row_) return;
      row_.inlined_at = first_row_ + call - 1;
      ByteReader name(strings_, ".debug_str");
      name.take(first_string_ + operands.leb128());
      row_.function = name.string();
    }
  }

  void advance_as(u8 special_opcode) {
    row_.offset += (special_opcode - operand_counts_.size()) / line_range_ * instruction_bytes_;
  }

  void add_row() {
    if (rows_) rows_->push_back(row_);
  }

  void start_sequence() {
    rows_ = nullptr;
    row_ = {.file = first_file_};
  }

  LineTable& table_;
  const Starts& starts_;
  Bytes strings_;
  ByteReader bytes_;

  u32 instruction_bytes_ = 1;
  s32 line_base_ = 0;
  u32 line_range_ = 1;
  std::vector<u8> operand_counts_;
  u32 first_file_ = 0;
  u64 first_string_ = 0;

  std::vector<Row>* rows_ = nullptr;
  size_t first_row_ = 0;
  Row row_;
};

LineTable::LineTable(const Cubin& cubin) {
  const binary::ElfFile& elf = cubin.elf();
  const Elf64_Shdr* table = elf.section(kSection);
  if (!table) return;
  const Elf64_Shdr* strings = elf.section(".debug_str");
  const Starts starts = find_starts(cubin, *table);
  for (ByteReader units(elf.contents(*table), kSection); !units.done();) {
    const ByteReader unit = units.take(units.read<u32>());
    Unit(*this, starts, strings ? elf.contents(*strings) : Bytes(), unit).run();
  }
}

Lines LineTable::lines(const Placement& function) const {
  Lines lines;
  lines.of_instruction.resize(function.size / kInstructionBytes);
  const auto found = function.section ? rows_.find(function.section->index) : rows_.end();
  if (found == rows_.end()) return lines;
  const std::vector<Row>& rows = found->second;

  // Equal locations share an index, so that a debugger can compare indices.
  std::vector<std::optional<u32>> location_of(rows.size());
  std::map<std::tuple<u32, u32, u32, std::optional<u32>, std::string_view>, u32> indices;
  const std::function<std::optional<u32>(u32)> locate = [&](u32 index) -> std::optional<u32> {
    const Row& row = rows[index];
    if (location_of[index] || row.file >= files_.size()) return location_of[index];
    const std::optional<u32> call = row.inlined_at ? locate(*row.inlined_at) : std::nullopt;
    const auto [entry, added] = indices.try_emplace(
        {row.file, row.line, row.column, call, row.function}, lines.locations.size());
    if (added) {
      lines.locations.push_back(
          {files_[row.file], row.line, row.column, std::string(row.function), call});
    }
    return location_of[index] = entry->second;
  };

  const u64 end = function.offset + function.size;
  for (u32 index = 0; index + 1 < rows.size(); ++index) {
    if (rows[index].line == 0) continue;
    const u64 stop = std::min(rows[index + 1].offset, end);
    for (u64 at = std::max<u64>(rows[index].offset, function.offset); at < stop;
         at += kInstructionBytes) {
      lines.of_instruction[(at - function.offset) / kInstructionBytes] = locate(index);
    }
  }
  return lines;
}

}  // namespace margay::sass
