// Guards, jumps and the ways in which a thread ends.

#include <algorithm>

#include "ir/flow.h"
#include "machine/interpreter/context.h"
#include "machine/interpreter/pending.h"
#include "machine/interpreter/synchronise.h"
#include "machine/interpreter/targets.h"

namespace margay::machine {
namespace {

template <bool negated>
[[gnu::always_inline]] inline LaneMask guarded_lanes(const Context& context, const Step& step) {
  const LaneMask holds = true_lanes(context.input(step.slots[0]));
  return context.lanes & (negated ? ~holds : holds);
}

// Runs the `immediate` steps after this one on other lanes than the path's.
const Step* run_on(Context& context, const Step& step, LaneMask lanes) {
  const Step* const end = step.next() + step.immediate;
  const LaneMask whole_path = std::exchange(context.lanes, lanes);
  for (const Step* op = step.next(); op != end;) op = op->run(context, *op);
  context.lanes = whole_path;
  return end;
}

enum class Guarded : u8 { Plain, Control };

template <bool negated, Guarded kind>
[[gnu::always_inline]] inline const Step* guard(Context& context, const Step& step) {
  const LaneMask on = guarded_lanes<negated>(context, step);
  if constexpr (kind == Guarded::Control) {
    if (on == 0) return context.go_on(step);
    if (on != context.lanes) context.leave_behind(step, context.lanes & ~on);
    return step.next();
  } else {
    if (on == 0) return step.next() + step.immediate;
    return on == context.lanes ? step.next() : run_on(context, step, on);
  }
}

template <Guarded kind>
Handler guard_handler(bool negated) {
  return negated ? vectorised<guard<true, kind>>() : vectorised<guard<false, kind>>();
}

const Step* diverge(Context& context, const Step& step, LaneMask taken) {
  const Path path = context.take_path(step);
  context.send(path, taken, step.immediate);
  context.send(path, path.lanes & ~taken, step.instruction + 1);
  return nullptr;
}

template <bool negated>
[[gnu::always_inline]] inline const Step* branch(Context& context, const Step& step) {
  const LaneMask taken = guarded_lanes<negated>(context, step);
  if (taken == context.lanes) return context.go_to(step, step.immediate);
  return taken == 0 ? context.go_on(step) : diverge(context, step, taken);
}

const Step* jump_through_table(Context& context, const Step& step) {
  const auto& op = step.as<ir::JumpTable>();
  const Row& indices = context.input(op.index);
  for_each_value(indices, context.lanes, [&](u32 index, LaneMask lanes) {
    if (op.direct ? std::ranges::count(op.targets, index) > 0 : index < op.targets.size()) return;
    context.raise(
        step, lanes,
        {.kind = Fault::Kind::InvalidCall,
         .detail = op.direct ? "a jump to an address that is not in its jump table"
                             : "entry " + std::to_string(index) + " of a jump table that has " +
                                   std::to_string(op.targets.size())});
  });
  const auto target = [&](u32 index) { return op.direct ? index : op.targets[index]; };
  const u32 first = indices[first_lane(context.lanes)];
  if ((context.lanes & lanes_where(words_of(indices) != first)) == 0) {
    return context.go_to(step, target(first));
  }
  const Path path = context.take_path(step);
  for_each_value(indices, path.lanes,
                 [&](u32 index, LaneMask lanes) { context.send(path, lanes, target(index)); });
  return nullptr;
}

const Step* exit_where(Context& context, const Step& step) {
  const LaneMask leaving = guarded_lanes<false>(context, step);
  if (leaving == 0) return context.go_on(step);
  if (leaving != context.lanes) context.leave_behind(step, context.lanes & ~leaving);
  return exit_lanes(context, step);
}

const Step* yield(Context& context, const Step& step) {
  Warp& warp = *context.warp;
  if (step.as<ir::Yield>().sleeps) context.yield_soon(step);
  if (!std::exchange(warp.wants_switch, false) || warp.paths.size() == 1) {
    return context.go_on(step);
  }
  const Path path = context.take_path(step);
  const u32 next = step.instruction + 1;
  warp.park({.lanes = path.lanes,
             .frame = path.frame,
             .instruction = next,
             .rank = context.code().ranking().rank_of_edge(step.instruction, next),
             .yielded_at = warp.clock});
  return nullptr;
}

}  // namespace

const Step* exit_lanes(Context& context, const Step& step) {
  if (context.block->live_warps == 1 && context.lanes == context.warp->live) {
    finish_copies_out(context, step);
  }
  const Path path = context.take_path(step);
  Warp& warp = *context.warp;
  for (Frame& frame : warp.frames) frame.lanes &= ~path.lanes;
  warp.live &= ~path.lanes;
  if (warp.live == 0) --context.block->live_warps;
  // Nobody waits for a lane that has exited.
  if (!warp.paths.empty()) resolve_collectives(warp);
  resolve_barriers_after_exit(context);
  return nullptr;
}

void prepare_branch(StepBuilder& step, const ir::Guard& guard, const ir::Jump& jump) {
  step.run(guard.negated ? vectorised<branch<true>>() : vectorised<branch<false>>());
  step.input(guard.predicate);
  step.immediate(jump.target);
}

void prepare_guard(StepBuilder& step, const ir::Instruction& instruction) {
  const ir::Guard guard = *instruction.guard;
  if (ir::is_control(instruction)) {
    step.run(guard_handler<Guarded::Control>(guard.negated));
  } else {
    step.run(guard_handler<Guarded::Plain>(guard.negated));
  }
  step.input(guard.predicate);
  step.immediate(std::ssize(instruction.ops));
}

void prepare_nothing(StepBuilder& step) {
  step.run([](Context&, const Step& step) { return step.next(); });
}

void prepare_refusal(StepBuilder& step) {
  step.run([](Context& context, const Step& step) -> const Step* {
    context.raise(step, context.lanes,
                  {.kind = Fault::Kind::Unsupported,
                   .detail = "the operation is not modelled for these types and modifiers"});
  });
}

// Falling into a jump's target is a transfer like any other: lanes may be waiting there.
void prepare_join(StepBuilder& step) {
  step.run([](Context& context, const Step& step) { return context.go_on(step); });
}

void prepare(StepBuilder& step, const ir::Jump& op) {
  step.run([](Context& context, const Step& step) { return context.go_to(step, step.immediate); });
  step.immediate(op.target);
}

void prepare(StepBuilder& step, const ir::JumpTable& /*op*/) { step.run(jump_through_table); }

void prepare(StepBuilder& step, const ir::Yield& /*op*/) { step.run(yield); }

void prepare(StepBuilder& step, const ir::Exit& op) {
  step.run(op.condition ? exit_where : exit_lanes);
  if (op.condition) step.input(*op.condition);
}

void prepare(StepBuilder& step, const ir::Trap& /*op*/) {
  step.run([](Context& context, const Step& step) -> const Step* {
    context.raise(step, context.lanes, {.kind = Fault::Kind::Trap});
  });
}

void prepare(StepBuilder& step, const ir::Unsupported& /*op*/) {
  step.run([](Context& context, const Step& step) -> const Step* {
    context.raise(step, context.lanes,
                  {.kind = Fault::Kind::Unsupported, .detail = step.as<ir::Unsupported>().reason});
  });
}

}  // namespace margay::machine
