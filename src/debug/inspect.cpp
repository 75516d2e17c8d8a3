#include "debug/inspect.h"

#include <algorithm>

namespace margay::debug {

const machine::Path& path_of(const machine::Thread& thread) {
  return *thread.warp.path_of(thread.lane);
}

const machine::Frame& frame_of(const machine::Thread& thread) {
  return thread.warp.frames[path_of(thread).frame];
}

machine::Pc pc_of(const machine::Thread& thread) { return thread.warp.pc_of(path_of(thread)); }

const ir::SourceLocation* source_of(machine::Pc pc) {
  if (!pc->location) return nullptr;
  const ir::SourceLocation& source = pc.code->body().locations[*pc->location];
  return source.line == 0 ? nullptr : &source;
}

std::vector<const ir::SourceLocation*> inlining_of(machine::Pc pc) {
  std::vector<const ir::SourceLocation*> chain;
  for (const ir::SourceLocation* source = source_of(pc); source;) {
    chain.push_back(source);
    source = source->inlined_at ? &pc.code->body().locations[*source->inlined_at] : nullptr;
  }
  return chain;
}

Divergence divergence_of(const machine::Thread& thread) {
  const machine::Path& own = path_of(thread);
  const u64 threads_from_here =
      thread.grid.launch().block.volume() - u64{thread.warp.index} * machine::kWarpSize;
  const machine::LaneMask launched = threads_from_here >= machine::kWarpSize
                                         ? machine::kAllLanes
                                         : machine::lane_bit(threads_from_here) - 1;
  Divergence divergence{.here = own.lanes, .exited = launched & ~thread.warp.live};
  for (const machine::Path& path : thread.warp.paths) {
    if (&path != &own) divergence.elsewhere.push_back(path);
  }
  std::ranges::sort(divergence.elsewhere, {},
                    [](const machine::Path& path) { return machine::first_lane(path.lanes); });
  return divergence;
}

}  // namespace margay::debug
