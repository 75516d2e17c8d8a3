#include "ptx/contraction/survey.h"

#include <algorithm>

#include "ir/flow.h"
#include "ir/rows.h"

namespace margay::ptx {
namespace {

using enum ir::Opcode;

template <class... Kinds>
bool is_any_of(const ir::Op& op) {
  return (std::holds_alternative<Kinds>(op) || ...);
}

// ptxas expands divisions and square roots into code that branches, and does not stop at barriers.
bool ends_block(const ir::Op& op) {
  if (const auto* compute = std::get_if<ir::Compute>(&op)) {
    const ir::Opcode opcode = compute->meaning.opcode;
    return (opcode == Div || opcode == Rem || opcode == Sqrt || opcode == DivRounded ||
            opcode == SqrtRounded) &&
           (is_float(compute->meaning.type) || size_of(compute->meaning.type) == 8);
  }
  return is_any_of<ir::Call, ir::Service, ir::Fence, ir::Jump, ir::JumpTable, ir::Return, ir::Exit,
                   ir::Trap>(op);
}

std::vector<bool> find_block_starts(const ir::Body& body) {
  std::vector<bool> starts(body.instructions.size() + 1);
  starts.front() = starts.back() = true;
  for (u32 i = 0; i < body.instructions.size(); ++i) {
    const std::span<const u32> targets = jump_targets(body.instructions[i]);
    if (targets.size() == 1 && targets[0] == i + 1) continue;
    for (const u32 target : targets) starts[target] = true;
    if (std::ranges::any_of(body.instructions[i].ops, ends_block)) starts[i + 1] = true;
  }
  return starts;
}

// A parameter or a constant variable, by name.
bool loads_constant(const ir::Instruction& instruction) {
  const auto* load = std::get_if<ir::Load>(&instruction.ops.back());
  if (load == nullptr) return false;
  return load->address.space == ir::Space::Parameter
             ? load->address.base == ir::Value{}
             : load->address.space == ir::Space::Constant &&
                   is_any_of<ir::VariableAddress>(instruction.ops[0]);
}

void note_write(Usage& usage, const ir::Instruction& instruction) {
  const bool only = ++usage.writes == 1 && !instruction.guard;
  const auto* op = std::get_if<ir::Compute>(&instruction.ops.back());
  const bool moves_constant =
      op != nullptr && op->meaning.opcode == Move && rows_used(*op).read.empty();
  usage.fixed = only && (moves_constant || loads_constant(instruction));
  usage.constant =
      only && moves_constant && op->meaning.type == ir::Type::U32 ? op->inputs[0].low : ir::kZero;
}

}  // namespace

Survey::Survey(const ir::Body& body) : starts_block(find_block_starts(body)), rows(body.rows) {
  for (u32 row = 0; row < body.result_rows + body.argument_rows; ++row) {
    rows[row] = {.writes = 1, .crosses_blocks = true};
  }
  std::vector<u32> written_in(body.rows);
  u32 block = 0;
  for (u32 i = 0; i < body.instructions.size(); ++i) {
    const ir::Instruction& instruction = body.instructions[i];
    if (starts_block[i]) ++block;
    for (const ir::Op& op : instruction.ops) {
      const auto [read, written] = rows_used(op);
      for (const ir::Row row : read) {
        rows[row.index].read_first |= rows[row.index].writes == 0;
        rows[row.index].crosses_blocks |= written_in[row.index] != block;
      }
      for (const ir::Row row : written) {
        if (!instruction.guard) written_in[row.index] = block;
        note_write(rows[row.index], instruction);
      }
    }
  }
}

}  // namespace margay::ptx
