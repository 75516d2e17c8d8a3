#include "gdb/shadow/line_table.h"

#include <algorithm>
#include <array>
#include <bit>
#include <utility>

namespace margay::gdb::shadow {
namespace {

bool is_same_row(const Outline& function, u32 one, u32 other) {
  const ir::SourceLocation& a = function.location_of(one);
  const ir::SourceLocation& b = function.location_of(other);
  return a.line == b.line && a.file == b.file && a.inlined_at == b.inlined_at &&
         function.lines[one].is_statement == function.lines[other].is_statement;
}

// gdb stops stepping only at the start of a row, so there is one wherever a thread can come from
// another line. There are no more, since `until` leaves a loop only from the row that closes it.
bool starts_row(const Outline& function, u32 at) {
  // `step` takes the first row for the prologue.
  if (at <= function.prologue_end) return at == 0 || at == function.prologue_end;
  if (!function.has_flow || !is_same_row(function, at - 1, at)) return true;

  const std::vector<FlowGraph::BasicBlock>& blocks = function.flow.blocks();
  const FlowGraph::BasicBlock& block = blocks[function.flow.block_of(at)];
  return block.span.begin == at && std::ranges::any_of(block.predecessors, [&](u32 from) {
           return !is_same_row(function, blocks[from].span.end - 1, at);
         });
}

}  // namespace

u64 LineTable::file_number(const std::string& path) {
  const auto [entry, is_new] = numbers_.try_emplace(path, paths_.size() + 1);
  if (is_new) paths_.push_back(path.empty() ? "<unknown>" : path);  // Empty would end the list.
  return entry->second;
}

void LineTable::add_extended(u8 opcode, std::span<const u8> operand) {
  program_.byte(0);
  program_.uleb(1 + operand.size());
  program_.byte(opcode);
  program_.append(operand);
}

void LineTable::add(const Outline& function) {
  if (function.lines.empty()) return;
  add_extended(DW_LNE_set_address, std::bit_cast<std::array<u8, 8>>(function.address));
  u32 instruction = 0;
  s64 line = 1;
  u64 file = 1;
  bool is_statement = true;
  const auto advance_to = [&](u32 next) {
    program_.byte(DW_LNS_advance_pc);
    program_.uleb(u64{next - std::exchange(instruction, next)} * kInstructionBytes);
  };

  for (u32 at = 0; at < function.size; ++at) {
    if (!starts_row(function, at)) continue;
    const ir::SourceLocation& location = function.location_of(at);
    advance_to(at);
    program_.byte(DW_LNS_advance_line);
    program_.sleb(location.line - std::exchange(line, location.line));
    if (const u64 number = file_number(location.file); std::exchange(file, number) != number) {
      program_.byte(DW_LNS_set_file);
      program_.uleb(file);
    }
    if (is_statement != function.lines[at].is_statement) {
      is_statement = !is_statement;
      program_.byte(DW_LNS_negate_stmt);
    }
    if (at == 0 && function.prologue_end == 0) program_.byte(DW_LNS_copy);  // An empty prologue.
    if (at == function.prologue_end) program_.byte(DW_LNS_set_prologue_end);
    program_.byte(DW_LNS_copy);
  }
  advance_to(function.size);
  add_extended(DW_LNE_end_sequence);
}

void LineTable::write(ByteWriter& section) const {
  // The operands of each standard opcode.
  constexpr std::array<u8, 12> kOperandCounts{0, 1, 1, 1, 1, 0, 0, 0, 1, 0, 0, 1};

  section.with_length([&] {
    section.put<u16>(4);
    section.with_length([&] {
      section.byte(1);  // minimum_instruction_length
      section.byte(1);  // maximum_operations_per_instruction
      section.byte(1);  // default_is_stmt
      section.byte(0);  // line_base and line_range, for the special opcodes, which are not used.
      section.byte(1);
      section.byte(kOperandCounts.size() + 1);
      section.append(kOperandCounts);
      section.byte(0);  // No folders.
      for (const std::string& path : paths_) {
        section.string(path);
        section.append(std::array<u8, 3>{});  // Folder, time and size.
      }
      section.byte(0);
    });
    section.append(program_.bytes());
  });
}

}  // namespace margay::gdb::shadow
