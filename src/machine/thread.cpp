#include "machine/thread.h"

#include "machine/region.h"
#include "support/demangle.h"

namespace margay::machine {

Thread Thread::at_fault(Grid& grid) {
  const Fault& fault = grid.fault().value();
  Block& block = *grid.resident_block(fault.block);
  return {grid, block, block.warps[fault.warp], first_lane(fault.lanes)};
}

std::vector<StackFrame> Thread::call_stack() const {
  const Path* path = warp.path_of(lane);
  if (path == nullptr) return {};
  std::vector<StackFrame> stack{{path->frame, warp.pc_of(*path)}};
  for (const Frame* frame = &warp.frames[path->frame]; frame->depth != 0;
       frame = &warp.frames[frame->caller]) {
    stack.push_back({frame->caller, {warp.frames[frame->caller].code, frame->call_site}});
  }
  return stack;
}

std::vector<SourceFrame> Thread::backtrace() const {
  std::vector<SourceFrame> frames;
  for (const StackFrame& frame : call_stack()) {
    std::ranges::move(source_frames(frame), std::back_inserter(frames));
  }
  return frames;
}

std::byte* Thread::locate(ir::Space space, u64 address) const {
  const Place place = Place::of(space, address);
  if (space != ir::Space::Generic && place.address != address) return nullptr;
  const Path* path = warp.path_of(lane);
  const Frame& frame = warp.frames[path ? path->frame : 0];
  const Region region = region_at(grid, block, warp, frame, place.space, place.address);
  return region.contains(place.address, 1) ? place.in(region, lane) : nullptr;
}

size_t Thread::read(ir::Space space, u64 address, std::span<std::byte> bytes) const {
  for (size_t done = 0; done < bytes.size(); ++done) {
    const std::byte* byte = locate(space, address + done);
    if (byte == nullptr) return done;
    bytes[done] = *byte;
  }
  return bytes.size();
}

size_t Thread::write(ir::Space space, u64 address, std::span<const std::byte> bytes) const {
  for (size_t done = 0; done < bytes.size(); ++done) {
    std::byte* byte = locate(space, address + done);
    if (byte == nullptr) return done;
    *byte = bytes[done];
  }
  return bytes.size();
}

void Thread::jump(u32 instruction) const {
  const Path path = warp.take(warp.path_of(lane) - warp.paths.data());
  if (path.state == Path::State::AtBarrier && (warp.arrived >> path.barrier & 1) != 0) {
    warp.arrived &= ~(1U << path.barrier);
    --block.barriers[path.barrier].arrived_warps;
    --block.barriers[path.barrier].waiting_warps;
  }
  warp.announced &= ~path.lanes;
  warp.park({path.lanes, path.frame, instruction});
}

std::vector<SourceFrame> source_frames(StackFrame at) {
  const std::vector<ir::SourceLocation>& locations = at.pc.code->body().locations;
  const std::string function = demangle(at.pc.code->function().name);
  std::vector<SourceFrame> frames;
  for (std::optional<u32> next = at.pc->location; next && frames.size() <= locations.size();) {
    const ir::SourceLocation& location = locations[*next];
    frames.push_back({at, location.inlined_at ? demangle(location.inlined_function) : function,
                      location.file, location.line});
    next = location.inlined_at;
  }
  if (frames.empty()) frames.push_back({at, function});
  return frames;
}

}  // namespace margay::machine
