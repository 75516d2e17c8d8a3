#include <fmt/core.h>

#include <algorithm>

#include "machine/interpreter/context.h"
#include "machine/interpreter/synchronise.h"
#include "machine/interpreter/targets.h"

namespace margay::machine {
namespace {

// What ptxas adds to a frame cannot be known from PTX. Counting only a return address errs on the
// side of letting the program run.
constexpr u32 kReturnAddressBytes = 8;

// A frame holds every virtual register, so deep recursion needs a bound of its own.
constexpr u64 kMostRowsInAWarp = u64{1} << 21;

Frame frame_for_call(const Context& context, const Step& step, const Code& callee, LaneMask lanes) {
  const Frame& caller = context.frame();
  const bool shares = callee.body().shares_frame;
  const u32 local_base = align_up(caller.local_end, shares ? 1 : callee.body().local_alignment);
  return {.code = &callee,
          .lanes = lanes,
          .depth = caller.depth + 1,
          .caller = context.path().frame,
          .call_site = step.instruction,
          .first_row = caller.first_row + (shares ? 0 : caller.code->rows()),
          .local_base = shares ? caller.local_base : local_base,
          .local_end = local_base + callee.body().local_bytes};
}

bool overflows_stack(const Context& context, u64 local_end, u64 depth) {
  const Kernel& kernel = *context.launch.kernel;
  return local_end + depth * kReturnAddressBytes >
         context.grid.machine().settings.stack_limit + u64{kernel.local_bytes} +
             kernel.functions.size() * kReturnAddressBytes;
}

// The lanes of a call share its end, so each may reach as far as the greediest.
const Step* grow_frame(Context& context, const Step& step) {
  Frame& frame = context.frame();
  for (const u32 lane : EachLane(context.lanes)) {
    const u32 end = context.input(step.as<ir::GrowFrame>().end)[lane];
    if (overflows_stack(context, end, frame.depth)) {
      context.raise(step, lane_bit(lane),
                    {.kind = Fault::Kind::StackOverflow,
                     .detail = fmt::format("alloca needs more than the stack's {} bytes",
                                           context.grid.machine().settings.stack_limit)});
    }
    frame.local_end = std::max(frame.local_end, end);
  }
  context.warp->make_room_for(frame);
  return step.next();
}

void check_call(Context& context, const Step& step, const Frame& frame) {
  const auto& op = step.as<ir::Call>();
  const ir::Body& body = frame.code->body();
  if (u64{body.result_rows} + op.arguments.size() > body.rows || op.results.size() > body.rows) {
    context.raise(step, frame.lanes,
                  {.kind = Fault::Kind::InvalidCall,
                   .detail = fmt::format("a call to {} as a function of another type",
                                         frame.code->function().name)});
  }
  if (overflows_stack(context, body.shares_frame ? 0 : frame.local_end, frame.depth)) {
    context.raise(
        step, frame.lanes,
        {.kind = Fault::Kind::StackOverflow,
         .detail = fmt::format("{} nested calls need more than the stack's {} bytes", frame.depth,
                               context.grid.machine().settings.stack_limit)});
  }
  if (frame.first_row + frame.code->rows() > kMostRowsInAWarp) {
    context.raise(step, frame.lanes,
                  {.kind = Fault::Kind::Unsupported,
                   .detail = fmt::format("{} nested calls hold more than {} registers a thread",
                                         frame.depth, kMostRowsInAWarp)});
  }
}

// Reuses the last frames once all of their lanes have returned.
u32 add_frame(Warp& warp, const Frame& frame) {
  while (warp.frames.back().lanes == 0) warp.frames.pop_back();
  warp.frames.push_back(frame);
  warp.make_room_for(frame);
  return warp.frames.size() - 1;
}

// In machine code, lanes that make the same call at different times can meet inside it, and after
// a WARPSYNC the compiler counts on their being in step. So they share one frame.
bool join_call_in_progress(Warp& warp, const Frame& frame) {
  for (u32 index = frame.caller + 1; index < warp.frames.size(); ++index) {
    Frame& other = warp.frames[index];
    if (other.lanes != 0 && other.caller == frame.caller && other.call_site == frame.call_site &&
        other.code == frame.code) {
      other.lanes |= frame.lanes;
      warp.park({frame.lanes, index});
      return true;
    }
  }
  return false;
}

[[gnu::always_inline]] inline void enter(Warp& warp, const ir::Call& op, const Frame& frame) {
  if (frame.code->body().shares_frame && join_call_in_progress(warp, frame)) return;
  const u32 index = add_frame(warp, frame);
  const Frame& caller = warp.frames[frame.caller];
  Row* parameter = &warp.registers[frame.first_row + frame.code->body().result_rows];
  for (const ir::Row argument : op.arguments) {
    assign(*parameter++, words_of(warp.row(caller, argument)), frame.lanes);
  }
  warp.paths.push_back({frame.lanes, index});
}

[[gnu::always_inline]] inline const Step* call_directly(Context& context, const Step& step) {
  const Code& callee = *context.launch.kernel->callees[step.immediate];
  const Frame frame = frame_for_call(context, step, callee, context.lanes);
  check_call(context, step, frame);
  context.take_path(step);
  enter(*context.warp, step.as<ir::Call>(), frame);
  return nullptr;
}

const Code& callee_at(Context& context, const Step& step, u64 address, LaneMask lanes) {
  const std::optional<ir::FunctionId> id = context.code().program().function_at(address);
  const Code* callee = id ? context.launch.kernel->callees[*id] : nullptr;
  if (callee && !callee->function().is_kernel) return *callee;
  context.raise(
      step, lanes,
      {.kind = Fault::Kind::InvalidCall,
       .detail = fmt::format("a call through {:#x}, which is not a device function of this module",
                             address)});
}

const Step* call_through_pointer(Context& context, const Step& step) {
  const auto& op = step.as<ir::Call>();
  const auto& pointer = std::get<ir::Value>(op.callee);
  std::vector<Frame> frames;
  for_each_value(context.input(pointer.high), context.lanes, [&](u32 high, LaneMask same_high) {
    for_each_value(context.input(pointer.low), same_high, [&](u32 low, LaneMask lanes) {
      const Code& callee = callee_at(context, step, u64{high} << 32 | low, lanes);
      check_call(context, step, frames.emplace_back(frame_for_call(context, step, callee, lanes)));
    });
  });
  context.take_path(step);
  for (const Frame& frame : frames) enter(*context.warp, op, frame);
  return nullptr;
}

[[gnu::always_inline]] inline const Step* return_to_caller(Context& context, const Step& step) {
  Frame& frame = context.frame();
  if (frame.depth == 0) return exit_lanes(context, step);

  Warp& warp = *context.warp;
  const LaneMask lanes = context.take_path(step).lanes;
  const Frame& caller = warp.frames[frame.caller];
  const auto& call = std::get<ir::Call>(Pc { caller.code, frame.call_site } -> ops.back());
  const Row* returned = &warp.registers[frame.first_row];
  for (const ir::Row result : call.results) {
    assign(warp.register_row(caller, result), words_of(*returned++), lanes);
  }
  frame.lanes &= ~lanes;
  warp.park_after({lanes, frame.caller, frame.call_site});
  return nullptr;
}

}  // namespace

void prepare(StepBuilder& step, const ir::Call& op) {
  const auto* callee = std::get_if<ir::FunctionId>(&op.callee);
  step.run(callee ? vectorised<call_directly>() : call_through_pointer);
  if (callee) step.immediate(*callee);
}

void prepare(StepBuilder& step, const ir::GrowFrame& /*op*/) { step.run(grow_frame); }

void prepare(StepBuilder& step, const ir::Return& /*op*/) {
  step.run(vectorised<return_to_caller>());
}

}  // namespace margay::machine
