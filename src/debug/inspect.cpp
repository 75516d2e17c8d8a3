#include "debug/inspect.h"

#include <algorithm>

#include "support/error.h"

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

u128 read_register(const machine::Thread& thread, const machine::Frame& frame,
                   const ir::Register& name) {
  u128 value = 0;
  for (size_t word = 0; word < name.rows.size(); ++word) {
    value |= u128{thread.warp.row(frame, name.rows[word])[thread.lane]} << (32 * word);
  }
  if (name.type == ir::Type::Pred) return value != 0 ? 1 : 0;
  const u32 bits = 8 * ir::size_of(name.type);
  return bits == 0 || bits >= 32 ? value : value & ((1U << bits) - 1);
}

void write_register(const machine::Thread& thread, const machine::Frame& frame,
                    const ir::Register& name, u128 value) {
  if (std::ranges::any_of(name.rows,
                          [](ir::Row row) { return row.bank == ir::Row::Bank::Constants; })) {
    throw Error("{} is a constant", name.name);
  }
  if (name.type == ir::Type::Pred) value = value != 0 ? ~u32{0} : 0;
  const bool is_uniform =
      frame.code->program().module().isa == ir::Isa::Sass && name.name.starts_with('U');
  for (const ir::Row row : name.rows) {
    machine::Row& words = thread.warp.register_row(frame, row);
    if (is_uniform) words.fill(static_cast<u32>(value));
    words[thread.lane] = static_cast<u32>(value);
    value >>= 32;
  }
}

}  // namespace margay::debug
