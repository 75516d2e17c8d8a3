// Branches, calls, and the instructions that only steer hardware's scheduling.

#include <fmt/core.h>

#include "sass/families/common.h"

namespace margay::sass {
namespace {

using enum Opcode;
using ir::Special;
using Target = ir::Relocation::Target;

u32 instruction_at(const Lowering& in, s64 offset) {
  const u64 inside = offset - in.placement().offset;
  if (inside >= in.placement().size || inside % kInstructionBytes != 0) {
    throw NotModelled{fmt::format("a branch to {:#x}, outside its function,", offset)};
  }
  return inside / kInstructionBytes;
}

// A condition that is written as an operand, where there is no guard for it to be combined with.
void take_condition_as_guard(Lowering& in) {
  if (in.next_is_predicate() && !in.instruction().guard) in.instruction().guard = in.condition();
}

// BRA.DIV and BRA.CONV [mask,]: whether every lane of the mask that has not exited is here. The
// lanes all go one way, and a guard only says which of them count as being here.
Row is_converged(Lowering& in) {
  const Row counts = take_guard(in);
  const Row here = in.temporary();
  in.emit(ir::Collective{ir::Collective::Kind::Vote, std::nullopt, {here}, {counts}});
  Row missing = in.evaluate({Xor}, {in.special(Special::LiveLanes), here});
  if (in.next_is(Operand::Kind::Register)) missing = in.evaluate({And}, {missing, in.word()});
  return in.evaluate({Equal}, {missing, kZero});
}

// To the target where `taken` holds, and otherwise to the next instruction.
void branch_where(Lowering& in, Row taken) {
  in.emit(ir::JumpTable{
      in.evaluate({And}, {taken, in.constant(1)}),
      {instruction_at(in, in.offset() + kInstructionBytes), instruction_at(in, in.immediate())}});
}

// BRA.U never parts lanes: it is taken if all of them would take it, or with .ANY if one would.
void branch_together(Lowering& in) {
  Row wanted = take_guard(in);
  if (in.next_is_predicate()) wanted = in.evaluate({And}, {wanted, in.predicate()});
  std::vector<Row> results(in.has("ANY") ? 3 : 2);
  const Row outcome = results.back() = in.temporary();
  in.emit(ir::Collective{ir::Collective::Kind::Vote, std::nullopt, std::move(results), {wanted}});
  branch_where(in, outcome);
}

// BRA [condition,] target
void branch(Lowering& in) {
  in.gathered.reset();
  if (in.has("U") && in.instruction().guard) return branch_together(in);
  if (in.has("CONV")) return branch_where(in, is_converged(in));
  if (in.has("DIV")) return branch_where(in, in.inverted(is_converged(in)));
  take_condition_as_guard(in);
  if (in.next_is_predicate()) return branch_where(in, in.predicate());
  in.emit(ir::Jump{instruction_at(in, in.immediate())});
}

// BRX a, distance: to a + distance, counted from the next instruction.
void branch_indirectly(Lowering& in) {
  in.gathered.reset();
  take_condition_as_guard(in);
  const auto& known = in.section().attributes.branch_targets;
  const auto offsets = known.find(in.offset());
  if (offsets == known.end()) throw NotModelled{"an indirect branch with no list of targets"};
  const Row a = in.word();
  const u32 origin = in.offset() + kInstructionBytes + in.immediate() - in.placement().offset;
  const Row bytes = in.evaluate({Add}, {a, in.constant(origin)});
  ir::JumpTable table{in.evaluate({ShiftRight}, {bytes, in.constant(4)}), {}, true};
  for (const u32 offset : offsets->second) table.targets.push_back(instruction_at(in, offset));
  in.emit(std::move(table));
}

// A pointer to one of the kernel's own subroutines is its offset in the section.
void call_subroutine_indirectly(Lowering& in) {
  const Row offset = in.word();
  const s64 origin = in.immediate();
  const Value callee = in.temporary(Type::U64);
  const Value candidate = in.temporary(Type::U64);
  const Row matches = in.temporary();
  in.move(Type::U64, callee, offset);
  for (const auto& [start, function] : in.section().functions) {
    if (in.module().functions[function].is_kernel) continue;
    in.emit(ir::FunctionAddress{function, candidate});
    in.compute({Equal}, matches, {offset, in.constant(start - origin)});
    in.select(Type::U64, callee, candidate, callee, matches);
  }
  in.emit(ir::Call{callee});
}

void call_absolute(Lowering& in) {
  if (in.next_is(Operand::Kind::Register)) return in.emit(ir::Call{in.integer(Type::U64)});
  const Patch* patch = in.patch();
  if (!patch || !patch->reference || patch->reference->target != Target::Function ||
      patch->reference->addend != 0) {
    throw NotModelled{"a call to this address"};
  }
  in.immediate();
  in.emit(ir::Call{patch->reference->id});
}

void call(Lowering& in) {
  in.gathered.reset();
  in.modifiers().ignore({"NOINC"});
  take_condition_as_guard(in);
  if (in.pick<bool>({{"ABS", true}, {"REL", false}})) return call_absolute(in);
  if (in.next_is(Operand::Kind::Register)) return call_subroutine_indirectly(in);

  // The compiler also leaves long loops with a call that never returns.
  const s64 target = in.immediate();
  const auto callee = in.section().functions.find(target);
  if (callee == in.section().functions.end()) return in.emit(ir::Jump{instruction_at(in, target)});
  in.emit(ir::Call{callee->second});
}

// The machine knows the caller, so the return address is not consulted.
void return_from_call(Lowering& in) {
  in.gathered.reset();
  in.modifiers().ignore({"ABS", "REL", "NODEC"});
  take_condition_as_guard(in);
  in.take(Operand::Kind::Register);
  in.immediate();
  in.emit(ir::Return{});
}

// LEPC d [, place]: the address of this instruction, or of another.
void load_address(Lowering& in) {
  const Value result = in.result(Type::U64);
  const s64 offset = in.operands_left() > 0 ? in.immediate() : in.offset();
  const ir::FunctionId own = in.section().functions.at(in.placement().offset);
  in.move(Type::U64, result,
          in.address_of({Target::Function, own, offset - in.placement().offset}));
}

void exit(Lowering& in) {
  in.gathered.reset();
  take_condition_as_guard(in);
  in.emit(in.next_is_predicate() ? ir::Exit{in.predicate()} : ir::Exit{});
}

void trap(Lowering& in) {
  in.pick<bool>({{"TRAP", true}});
  if (in.operands_left() > 0) in.immediate();
  in.emit(ir::Trap{});
}

// BSSY, BSYNC and BREAK. Paths run in an order that already has lanes meet at each BSYNC, and that
// order is broken only at a YIELD, where hardware too lets lanes past. See machine/ranking.h.
void convergence_barrier(Lowering& in) {
  in.gathered.reset();
  in.modifiers().ignore({"RECONVERGENT", "RELIABLE"});
  if (in.next_is_predicate()) in.condition();
  in.name();
  if (in.operands_left() > 0) in.immediate();
}

// BMOV saves and restores a convergence barrier, which here holds nothing.
void move_convergence_barrier(Lowering& in) {
  in.modifiers().ignore({"32", "CLEAR"});
  const bool saves = in.next_is(Operand::Kind::Register);
  const Row result = saves ? in.result() : kZero;
  const Operand& barrier = in.take(Operand::Kind::Name);
  if (!barrier.text.starts_with('B')) Lowering::refuse_operand(barrier);
  if (!saves) in.word();
  if (result != kZero) in.move(Type::U32, result, kZero);
}

void yield(Lowering& in) { in.emit(ir::Yield{.sleeps = false}); }

void sleep(Lowering& in) {
  in.modifiers().ignore({"WARP"});
  in.word();
  // .SYNCS follows a failed test of an mbarrier, which has already let other warps run.
  if (!in.has("SYNCS")) in.emit(ir::Yield{});
}

// Every instruction is complete before the next begins, and every grid before the next.
void nothing(Lowering& /*in*/) {}

void count_event(Lowering& in) { in.immediate(); }

constexpr Form kForms[] = {
    {"BRA", branch},
    {"BRX", branch_indirectly},
    {"BRXU", branch_indirectly},
    {"CALL", call},
    {"RET", return_from_call},
    {"LEPC", load_address},
    {"EXIT", exit},
    {"BPT", trap},
    {"BSSY", convergence_barrier},
    {"BSYNC", convergence_barrier},
    {"BREAK", convergence_barrier},
    {"BMOV", move_convergence_barrier},
    {"YIELD", yield},
    {"NANOSLEEP", sleep},
    {"NOP", nothing},
    {"ERRBAR", nothing},
    {"CGAERRBAR", nothing},
    {"ACQBULK", nothing},
    {"PREEXIT", nothing},
    {"PMTRIG", count_event},
};

}  // namespace

Forms control_forms() { return kForms; }

}  // namespace margay::sass
