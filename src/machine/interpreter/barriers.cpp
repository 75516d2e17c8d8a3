#include <fmt/core.h>

#include "machine/interpreter/synchronise.h"

namespace margay::machine {
namespace {

using Kind = ir::Barrier::Kind;

u16 barrier_bit(u32 id) { return 1U << id; }

u32 outcome(Kind kind, const BarrierState& barrier) {
  switch (kind) {
    case Kind::All: return barrier.votes == barrier.voters ? ~0U : 0;
    case Kind::Any: return barrier.votes != 0 ? ~0U : 0;
    default: return barrier.votes;
  }
}

void hand_out_votes(Warp& warp, const BarrierState& barrier) {
  for (const Path& path : warp.paths) {
    if (path.state != Path::State::AtBarrier) continue;
    const auto& op = waiting_at<ir::Barrier>(warp, path);
    assign(warp.register_row(warp.frames[path.frame], op.result), outcome(op.kind, barrier),
           path.lanes);
  }
}

bool waits_at(const Path& path, u32 id) {
  return path.state == Path::State::AtBarrier && path.barrier == id;
}

// Releases the warp's paths that wait at the barrier and that `completes` accepts.
void release_paths(Warp& warp, u32 id, auto completes) {
  for (size_t index = warp.paths.size(); index-- > 0;) {
    if (waits_at(warp.paths[index], id) && completes(warp.paths[index])) {
      warp.park_after(warp.take(index));
    }
  }
}

void release_if_complete(Context& context, u32 id) {
  Block& block = *context.block;
  BarrierState& barrier = block.barriers[id];
  const bool has_its_count =
      barrier.expected != 0 && barrier.arrived_warps * kWarpSize >= barrier.expected;
  const bool lacks_only_exited = barrier.waiting_warps == block.live_warps &&
                                 barrier.expected <= block.warps.size() * kWarpSize;
  if (!has_its_count && !lacks_only_exited) return;

  for (Warp& warp : block.warps) {
    if ((warp.arrived & barrier_bit(id)) == 0) continue;
    warp.arrived &= ~barrier_bit(id);
    if (barrier.voters != 0) hand_out_votes(warp, barrier);
    release_paths(warp, id, [](const Path&) { return true; });
  }
  barrier = {};
  block.barriers_in_use &= ~barrier_bit(id);
  for (Observer* observer : context.grid.observers()) {
    observer->barrier_released(context.grid, block, id);
  }
}

// A warp arrives when the last of its live lanes does.
void arrive_if_whole(Context& context, u32 id, bool some_only_arrive) {
  Warp& warp = *context.warp;
  LaneMask here = 0;
  for (const Path& path : warp.paths) here |= waits_at(path, id) ? path.lanes : 0;
  if (here != warp.live || here == 0 || (warp.arrived & barrier_bit(id)) != 0) return;

  BarrierState& barrier = context.block->barriers[id];
  ++barrier.arrived_warps;
  if (some_only_arrive) {
    release_paths(warp, id, [&](const Path& path) {
      here &= waiting_at<ir::Barrier>(warp, path).kind == Kind::Arrive ? ~path.lanes : kAllLanes;
      return (here & path.lanes) == 0;
    });
  }
  if (here != 0) {
    warp.arrived |= barrier_bit(id);
    ++barrier.waiting_warps;
  }
  release_if_complete(context, id);
}

// Slots: id, threads, predicate. The immediate is the kind.
const Step* arrive(Context& context, const Step& step) {
  const u32 lane = first_lane(context.lanes);
  const u32 id = context.input(step.slots[0])[lane];
  const u32 threads = context.input(step.slots[1])[lane];
  if (id >= context.block->barriers.size() || threads % kWarpSize != 0) {
    context.raise(step, context.lanes,
                  {.kind = Fault::Kind::InvalidBarrier,
                   .detail = fmt::format("barrier {} for {} threads: barriers are numbered below "
                                         "16, and count whole warps",
                                         id, threads)});
  }

  BarrierState& barrier = context.block->barriers[id];
  barrier.expected = threads;
  context.block->barriers_in_use |= barrier_bit(id);
  const auto kind = static_cast<Kind>(step.immediate);
  if (kind != Kind::Sync && kind != Kind::Arrive) {
    barrier.voters += std::popcount(context.lanes);
    barrier.votes += std::popcount(context.lanes & true_lanes(context.input(step.slots[2])));
  }
  context.wait(step, Path::State::AtBarrier);
  context.path().barrier = id;
  arrive_if_whole(context, id, kind == Kind::Arrive || context.warp->paths.size() > 1);
  return nullptr;
}

}  // namespace

void resolve_barriers_after_exit(Context& context) {
  for (const u32 id : EachLane(context.block->barriers_in_use)) {
    if (context.warp->live != 0) {
      arrive_if_whole(context, id, true);
    } else if (context.block->live_warps != 0) {
      release_if_complete(context, id);
    }
  }
}

void prepare(StepBuilder& step, const ir::Barrier& op) {
  step.run(arrive);
  step.input(op.id);
  step.input(op.threads.value_or(ir::kZero));
  step.input(op.predicate);
  step.immediate(static_cast<s64>(op.kind));
}

}  // namespace margay::machine
