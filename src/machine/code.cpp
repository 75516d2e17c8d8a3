#include "machine/code.h"

#include "ir/flow.h"
#include "machine/interpreter/step.h"
#include "machine/program.h"

namespace margay::machine {
namespace {

// Makes running off the end an instruction like any other.
ir::Body with_final_return(ir::Body body) {
  bool reaches_end = body.instructions.empty() || ir::falls_through(body.instructions.back());
  for (const ir::Instruction& instruction : body.instructions) {
    for (const u32 target : ir::jump_targets(instruction)) {
      reaches_end |= target == body.instructions.size();
    }
  }
  if (reaches_end) body.instructions.push_back({.text = "(end)", .ops = {ir::Return{}}});
  return body;
}

std::vector<bool> find_jump_targets(const ir::Body& body) {
  std::vector<bool> targets(body.instructions.size() + 1);
  for (const ir::Instruction& instruction : body.instructions) {
    for (const u32 target : ir::jump_targets(instruction)) targets[target] = true;
  }
  return targets;
}

void append_steps(const ir::Body& body, u32 index, bool followed_by_target,
                  std::vector<Step>& steps) {
  const ir::Instruction& instruction = body.instructions[index];
  const auto append = [&](const ir::Op* op, auto fill) {
    StepBuilder step(steps.emplace_back(Step{.op = op, .instruction = index}), body);
    fill(step);
  };

  const auto* jump =
      instruction.ops.size() == 1 ? std::get_if<ir::Jump>(instruction.ops.data()) : nullptr;
  if (jump && instruction.guard) {
    return append(nullptr, [&](auto& step) { prepare_branch(step, *instruction.guard, *jump); });
  }
  if (instruction.ops.empty()) {
    append(nullptr, prepare_nothing);
  } else if (instruction.guard) {
    append(nullptr, [&](auto& step) { prepare_guard(step, instruction); });
  }
  for (const ir::Op& op : instruction.ops) {
    append(&op, [&](auto& step) { std::visit([&](auto& kind) { prepare(step, kind); }, op); });
  }
  // Control operations look for other lanes themselves.
  if (followed_by_target && !ir::is_control(instruction)) append(nullptr, prepare_join);
}

}  // namespace

void StepBuilder::input(ir::Row row) {
  step_.slots.at(step_.slot_count++) = row.index * sizeof(Row) + static_cast<u32>(row.bank);
}

void StepBuilder::result(ir::Row row) {
  const bool wanted = row.bank == ir::Row::Bank::Registers;
  input(wanted ? row : ir::Row{ir::Row::Bank::Registers, body_.rows});
}

void StepBuilder::input(ir::Value value) {
  input(value.low);
  input(value.high);
}

void StepBuilder::result(ir::Value value) {
  result(value.low);
  result(value.high);
}

Code::Code(const Program& program, ir::FunctionId id)
    : program_(program),
      id_(id),
      body_(with_final_return(program.module().lower(id))),
      constants_(body_.constants.size()),
      ranking_(body_) {
  for (size_t i = 0; i < constants_.size(); ++i) constants_[i].fill(body_.constants[i]);

  const std::vector<bool> is_target = find_jump_targets(body_);
  for (u32 index = 0; index < body_.instructions.size(); ++index) {
    append_steps(body_, index, is_target[index + 1], steps_);
  }
  for (Step& step : steps_) {
    step.starts_instruction = step.instruction == entries_.size();
    if (step.starts_instruction) entries_.push_back(&step);
  }
}

Code::~Code() = default;

const ir::Function& Code::function() const { return program_.module().functions[id_]; }

void Code::mark(u32 instruction, bool marked) { entries_.at(instruction)->marked = marked; }

}  // namespace margay::machine
