#pragma once

#include <array>
#include <span>

#include "ir/body.h"

namespace margay::machine {

class Context;
struct Step;

// Runs one step. Returns the next, or null once the path has gone back to the scheduler.
using Handler = const Step* (*)(Context&, const Step&);

// An operation with its handler chosen and its operands resolved.
struct Step {
  // A row's byte offset in its bank, with the bank in bit 0.
  using Slot = u32;

  Handler run = nullptr;
  Handler otherwise = nullptr;  // For what `run` leaves alone, to keep itself small.
  const ir::Op* op = nullptr;   // For handlers whose speed matters less than their clarity.
  s64 immediate = 0;
  u32 instruction = 0;
  bool starts_instruction = false;
  bool marked = false;
  u8 slot_count = 0;
  std::array<Slot, 12> slots{};

  const Step* next() const { return this + 1; }

  template <class Op>
  const Op& as() const {
    return *std::get_if<Op>(op);
  }
};

// Fills in a step's slots, in the order that its handler expects.
class StepBuilder {
 public:
  StepBuilder(Step& step, const ir::Body& body) : step_(step), body_(body) {}

  void run(Handler handler) { step_.run = handler; }
  void otherwise(Handler handler) { step_.otherwise = handler; }
  void immediate(s64 value) { step_.immediate = value; }
  void input(ir::Row row);
  void result(ir::Row row);
  void input(ir::Value value);
  void result(ir::Value value);

 private:
  Step& step_;
  const ir::Body& body_;
};

// Each is defined beside its handlers.
void prepare(StepBuilder& step, const ir::Compute& op);
void prepare(StepBuilder& step, const ir::ReadSpecial& op);
void prepare(StepBuilder& step, const ir::VariableAddress& op);
void prepare(StepBuilder& step, const ir::FunctionAddress& op);
void prepare(StepBuilder& step, const ir::FrameAddress& op);
void prepare(StepBuilder& step, const ir::GrowFrame& op);
void prepare(StepBuilder& step, const ir::InSpace& op);
void prepare(StepBuilder& step, const ir::Load& op);
void prepare(StepBuilder& step, const ir::Store& op);
void prepare(StepBuilder& step, const ir::Atomic& op);
void prepare(StepBuilder& step, const ir::Fence& op);
void prepare(StepBuilder& step, const ir::StartCopy& op);
void prepare(StepBuilder& step, const ir::CommitCopies& op);
void prepare(StepBuilder& step, const ir::AwaitCopies& op);
void prepare(StepBuilder& step, const ir::MemoryBarrier& op);
void prepare(StepBuilder& step, const ir::Service& op);
void prepare(StepBuilder& step, const ir::Collective& op);
void prepare(StepBuilder& step, const ir::Barrier& op);
void prepare(StepBuilder& step, const ir::Yield& op);
void prepare(StepBuilder& step, const ir::Jump& op);
void prepare(StepBuilder& step, const ir::JumpTable& op);
void prepare(StepBuilder& step, const ir::Call& op);
void prepare(StepBuilder& step, const ir::Return& op);
void prepare(StepBuilder& step, const ir::Exit& op);
void prepare(StepBuilder& step, const ir::Trap& op);
void prepare(StepBuilder& step, const ir::Unsupported& op);

// Steps that stand for no single operation.
void prepare_branch(StepBuilder& step, const ir::Guard& guard, const ir::Jump& jump);
void prepare_guard(StepBuilder& step, const ir::Instruction& instruction);
void prepare_nothing(StepBuilder& step);
void prepare_refusal(StepBuilder& step);
void prepare_join(StepBuilder& step);

}  // namespace margay::machine
