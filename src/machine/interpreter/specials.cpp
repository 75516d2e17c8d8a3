// Values that come from where a thread runs and not from its registers.

#include "machine/interpreter/context.h"
#include "machine/interpreter/targets.h"

namespace margay::machine {
namespace {

using ir::Special;

// About what a warp sees between its own instructions on a busy H100, at 2 GHz.
constexpr u64 kCyclesPerInstruction = 8;
constexpr u64 kCyclesPerNanosecond = 2;

u64 uniform_value(const Context& context, const Step& step, Special special) {
  const Launch& launch = context.launch;
  const Machine& machine = context.grid.machine();
  switch (special) {
    case Special::BlockSizeX: return launch.block.x;
    case Special::BlockSizeY: return launch.block.y;
    case Special::BlockSizeZ: return launch.block.z;
    case Special::BlockX: return context.block->position.x;
    case Special::BlockY: return context.block->position.y;
    case Special::BlockZ: return context.block->position.z;
    case Special::GridSizeX: return launch.grid.x;
    case Special::GridSizeY: return launch.grid.y;
    case Special::GridSizeZ: return launch.grid.z;
    case Special::Warp: return context.warp->index;
    case Special::WarpsPerSm: return machine.settings.warps_per_sm;
    case Special::Sm: return context.block->sm;
    case Special::SmCount: return machine.settings.sm_count;
    case Special::GridId: return launch.id;
    case Special::ActiveLanes: return context.lanes;
    case Special::LiveLanes: return context.warp->live;
    case Special::StackTop: return context.frame().local_end;
    case Special::DynamicSharedSize: return launch.dynamic_shared_bytes;
    case Special::TotalSharedSize:
      return context.grid.shared_end() - launch.kernel->static_shared_address;
    case Special::ReservedShared:
      return launch.kernel->static_shared_address == 0 ? context.grid.shared_end() - ir::kSharedBase
                                                       : 0;
    case Special::GridWorkspace: return launch.grid_workspace;
    case Special::Clock: return (machine.clock + context.clock(step)) * kCyclesPerInstruction;
    case Special::GlobalTimer:
      return uniform_value(context, step, Special::Clock) / kCyclesPerNanosecond;
    case Special::ThreadX:
    case Special::ThreadY:
    case Special::ThreadZ:
    case Special::Lane: break;
  }
  __builtin_unreachable();
}

// Slots: the low word, and the high word if it is wanted.
[[gnu::always_inline]] inline const Step* write_value(Context& context, const Step& step, Words low,
                                                      u32 high) {
  context.write(step.slots[0], low);
  if (step.slot_count > 1) context.write(step.slots[1], high);
  return step.next();
}

[[gnu::always_inline]] inline const Step* broadcast(Context& context, const Step& step, u64 value) {
  return write_value(context, step, static_cast<u32>(value), value >> 32);
}

void prepare_value(StepBuilder& step, Handler handler, s64 immediate, ir::Value result) {
  step.run(handler);
  step.immediate(immediate);
  step.result(result.low);
  if (result.high != ir::kZero) step.result(result.high);
}

[[gnu::always_inline]] inline const Step* read_uniform(Context& context, const Step& step) {
  return broadcast(context, step,
                   uniform_value(context, step, static_cast<Special>(step.immediate)));
}

[[gnu::always_inline]] inline const Step* read_thread(Context& context, const Step& step) {
  const Row& indices = context.grid.thread_index(context.warp->index, step.immediate);
  return write_value(context, step, words_of(indices), 0);
}

[[gnu::always_inline]] inline const Step* read_lane(Context& context, const Step& step) {
  return write_value(context, step, kLaneNumbers, 0);
}

[[gnu::always_inline]] inline const Step* variable_address(Context& context, const Step& step) {
  return broadcast(context, step, context.launch.kernel->addresses[step.immediate]);
}

[[gnu::always_inline]] inline const Step* frame_address(Context& context, const Step& step) {
  return broadcast(context, step, context.frame().local_base + step.immediate);
}

const Step* function_address(Context& context, const Step& step) {
  return broadcast(context, step, context.code().program().address_of(step.immediate));
}

ir::Space space_holding(const Memory& memory, u64 address) {
  const ir::Space space = ir::space_of(address);
  const Allocation* allocation = space == ir::Space::Global ? memory.find(address) : nullptr;
  return allocation && allocation->kind == Allocation::Kind::Constant ? ir::Space::Constant : space;
}

const Step* in_space(Context& context, const Step& step) {
  const auto& op = step.as<ir::InSpace>();
  for (const u32 lane : EachLane(context.lanes)) {
    const bool inside = space_holding(context.memory, context.input(op.address, lane)) == op.space;
    context.result(op.result)[lane] = inside ? ~0U : 0;
  }
  return step.next();
}

}  // namespace

void prepare(StepBuilder& step, const ir::ReadSpecial& op) {
  const auto which = static_cast<s64>(op.special);
  if (op.special <= Special::ThreadZ) {
    prepare_value(step, vectorised<read_thread>(), which, op.result);
  } else if (op.special == Special::Lane) {
    prepare_value(step, vectorised<read_lane>(), which, op.result);
  } else {
    prepare_value(step, vectorised<read_uniform>(), which, op.result);
  }
}

void prepare(StepBuilder& step, const ir::VariableAddress& op) {
  prepare_value(step, vectorised<variable_address>(), op.variable, op.result);
}

void prepare(StepBuilder& step, const ir::FunctionAddress& op) {
  prepare_value(step, function_address, op.function, op.result);
}

void prepare(StepBuilder& step, const ir::FrameAddress& op) {
  prepare_value(step, vectorised<frame_address>(), op.offset, op.result);
}

void prepare(StepBuilder& step, const ir::InSpace& /*op*/) { step.run(in_space); }

}  // namespace margay::machine
