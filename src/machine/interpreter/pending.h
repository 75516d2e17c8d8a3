#pragma once

#include "machine/interpreter/access.h"

// Asynchronous work is checked when it is issued, and then waits in Warp::pending for as long as
// the rules allow, so that a program that lacks a wait reads stale data on every run.
namespace margay::machine {

// ---- pending.cpp ----

void issue(Context& context, const Step& step, const Pending& work);

// Does all the block's work that a barrier is waiting for.
void finish_work_for(Context& context, const Step& step, u32 barrier);

// Does what can still be seen once the block has ended.
void finish_copies_out(Context& context, const Step& step);

// ---- copies.cpp ----

// Observers see `lane` of the running warp make the accesses.
void make_copy(Context& context, const Step& step, u32 lane, const Pending& copy);

// ---- memory_barriers.cpp ----

// The shared address of each lane's barrier. Raises a fault if any cannot be one.
Row barrier_addresses(Context& context, const Step& step, const ir::Address& address,
                      LaneMask lanes);

// Tells a barrier of work that is now done.
void tell_barrier(Context& context, const Step& step, u32 lane, const Pending& work);

// ---- For all three ----

inline Place place_of(const Context& context, const ir::Address& address, u32 lane) {
  return Place::of(address.space, context.input(address.base, lane) + address.offset);
}

// Runs `make`, which is one lane's access, in view of the observers.
void observed(Context& context, const Step& step, u32 lane, AccessKind kind, u64 address, u32 bytes,
              auto make) {
  if (!context.observes_accesses) return make();
  Site site = context.site(step);
  Access access{kind, bytes};
  access.addresses[lane] = address;
  site.lanes = access.lanes = lane_bit(lane);
  for (Observer* observer : context.grid.observers()) observer->before_access(site, access);
  make();
  for (Observer* observer : context.grid.observers()) observer->after_access(site, access);
}

// Raises the first of the faults that `check` finds, for all the lanes that have one.
void check_lanes(Context& context, const Step& step, LaneMask lanes, auto check) {
  std::optional<Fault> first;
  LaneMask failed = 0;
  for (const u32 lane : EachLane(lanes)) {
    std::optional<Fault> fault = check(lane);
    if (!fault) continue;
    if (failed == 0) first = std::move(fault);
    failed |= lane_bit(lane);
  }
  if (first) context.raise(step, failed, std::move(*first));
}

}  // namespace margay::machine
