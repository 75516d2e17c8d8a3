#pragma once

#include "machine/interpreter/context.h"

namespace margay::machine {

// Completes every collective that has all of its members.
void resolve_collectives(Warp& warp);

// Counts the running warp in at a barrier that only the exited lanes had not reached, and
// releases any barrier that only the exited warp had not.
void resolve_barriers_after_exit(Context& context);

const Step* exit_lanes(Context& context, const Step& step);

// The operation at which a path waits.
template <class Op>
const Op& waiting_at(const Warp& warp, const Path& path) {
  return std::get<Op>(warp.pc_of(path)->ops.back());
}

}  // namespace margay::machine
