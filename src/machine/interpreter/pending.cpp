// When asynchronous work takes effect.

#include "machine/interpreter/pending.h"

#include <algorithm>

namespace margay::machine {
namespace {

using Kind = Pending::Kind;
using ir::CopyKind;

// More than fills the largest shared memory. A warp that never waits must not exhaust the host's.
constexpr size_t kMostPending = size_t{1} << 16;

// Work that belongs to none of the running lanes is put down to the first of them.
void finish(Context& context, const Step& step, const Warp& owner, const Pending& work) {
  const LaneMask own = &owner == context.warp ? work.lanes & context.lanes : 0;
  const u32 lane = first_lane(own != 0 ? own : context.lanes);
  if (work.kind == Kind::Copy || work.kind == Kind::CountedCopy) {
    make_copy(context, step, lane, work);
  }
  if (work.kind == Kind::CountedCopy || work.kind == Kind::Arrival) {
    tell_barrier(context, step, lane, work);
  }
}

// Asks `due` about each piece of work, newest first, for the lanes that must have it done. Then
// does that work, oldest first.
void finish_where(Context& context, const Step& step, Warp& warp, auto due) {
  std::vector<std::pair<Pending*, LaneMask>> chosen;
  for (size_t index = warp.pending.size(); index-- > 0;) {
    Pending& work = warp.pending[index];
    if (const LaneMask lanes = due(work) & work.lanes) chosen.emplace_back(&work, lanes);
  }
  if (chosen.empty()) return;
  for (size_t index = chosen.size(); index-- > 0;) {
    const auto [work, lanes] = chosen[index];
    finish(context, step, warp, *work);
    work->lanes = work->kind == Kind::EndOfGroup ? work->lanes & ~lanes : 0;
  }
  std::erase_if(warp.pending, [](const Pending& work) { return work.lanes == 0; });
}

const Step* commit(Context& context, const Step& step) {
  issue(context, step, {Kind::EndOfGroup, step.as<ir::CommitCopies>().kind, context.lanes});
  return step.next();
}

const Step* await(Context& context, const Step& step) {
  const auto& op = step.as<ir::AwaitCopies>();
  LaneMask due = op.groups_left ? 0 : context.lanes;
  Row groups{};
  finish_where(context, step, *context.warp, [&](const Pending& work) -> LaneMask {
    if (work.copies != op.kind || work.kind == Kind::CountedCopy) return 0;
    if (work.kind == Kind::EndOfGroup) {
      for (const u32 lane : EachLane(work.lanes & context.lanes & ~due)) {
        if (groups[lane]++ == op.groups_left) due |= lane_bit(lane);
      }
    }
    return due;
  });
  return step.next();
}

}  // namespace

void issue(Context& context, const Step& step, const Pending& work) {
  Warp& warp = *context.warp;
  if (warp.pending.size() == kMostPending) {
    finish_where(context, step, warp, [](const Pending&) { return kAllLanes; });
  }
  warp.pending.push_back(work);
}

void finish_work_for(Context& context, const Step& step, u32 barrier) {
  for (Warp& warp : context.block->warps) {
    LaneMask arriving = 0;
    finish_where(context, step, warp, [&](const Pending& work) -> LaneMask {
      if (work.kind == Kind::CountedCopy) return work.barrier == barrier ? work.lanes : 0;
      if (work.kind == Kind::Arrival && work.barrier == barrier) arriving |= work.lanes;
      return work.copies == CopyKind::Small ? arriving : 0;
    });
  }
}

void finish_copies_out(Context& context, const Step& step) {
  for (Warp& warp : context.block->warps) {
    if (warp.pending.empty()) continue;
    finish_where(context, step, warp, [](const Pending& work) {
      return work.kind == Kind::Copy && work.copies == CopyKind::Bulk ? work.lanes : 0;
    });
  }
}

void prepare(StepBuilder& step, const ir::CommitCopies& /*op*/) { step.run(commit); }

void prepare(StepBuilder& step, const ir::AwaitCopies& /*op*/) { step.run(await); }

}  // namespace margay::machine
