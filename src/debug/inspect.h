#pragma once

#include <vector>

#include "machine/thread.h"

namespace margay::debug {

// These take a live thread.
const machine::Path& path_of(const machine::Thread& thread);
const machine::Frame& frame_of(const machine::Thread& thread);
machine::Pc pc_of(const machine::Thread& thread);

// Null without line information.
const ir::SourceLocation* source_of(machine::Pc pc);

// The same, followed by each call that it was inlined through.
std::vector<const ir::SourceLocation*> inlining_of(machine::Pc pc);

// A thread's warp, as seen from that thread.
struct Divergence {
  machine::LaneMask here = 0;
  std::vector<machine::Path> elsewhere;  // By first lane.
  machine::LaneMask exited = 0;
};

Divergence divergence_of(const machine::Thread& thread);

}  // namespace margay::debug
