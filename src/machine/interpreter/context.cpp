#include "machine/interpreter/context.h"

#include <algorithm>

namespace margay::machine {

bool Context::run(Block& running_block, Warp& running_warp, const Path& running) {
  block = &running_block;
  warp = &running_warp;
  path_ = &running - warp->paths.data();
  path().yielded_at = 0;
  lanes = running.lanes;
  frame_ = &warp->frames[running.frame];
  code_ = frame_->code;
  registers_ = reinterpret_cast<std::byte*>(&warp->registers[frame_->first_row]);
  banks_ = {registers_, reinterpret_cast<const std::byte*>(code_->constants()) - 1};

  rival_rank_ = kNoRival;
  for (const Path& other : warp->paths) {
    if (&other != &running && other.frame == running.frame && other.state == Path::State::Ready &&
        other.yielded_at == 0) {
      rival_rank_ = std::min(rival_rank_, other.rank);
    }
  }
  straight_from_ = running.instruction;
  executed_ = 0;
  budget_ = warp->polls.polling.code ? 0 : block->turn_left;

  const Step* step = code_->entry(running.instruction);
  if (grid.monitor() || observes_instructions) return run_watched(step);
  do {
    step = step->run(*this, *step);
  } while (step);
  return true;
}

bool Context::run_watched(const Step* step) {
  Monitor* const monitor = grid.monitor();
  do {
    if (monitor && step->starts_instruction &&
        (step->marked | monitor->asks_everywhere | monitor->stops_after_instruction |
         (warp->announced != 0))) [[unlikely]] {
      if (stops_before(*step, *monitor)) {
        settle(step->instruction);
        return false;
      }
      warp->announced &= ~lanes;
    }
    step = observes_instructions ? run_observed(*step) : step->run(*this, *step);
  } while (step);
  return true;
}

bool Context::stops_before(const Step& step, Monitor& monitor) {
  Site here = site(step);
  if (std::exchange(monitor.stops_after_instruction, false)) return true;
  here.lanes &= ~warp->announced;
  if (here.lanes == 0 || !(step.marked || monitor.asks_everywhere)) return false;
  warp->announced |= here.lanes;
  return monitor.stops_before(here);
}

// Runs all the steps of one instruction.
const Step* Context::run_observed(const Step& first) {
  const Site here = site(first);
  LaneMask executed = lanes;
  if (const std::optional<ir::Guard>& guard = here.pc()->guard) {
    executed &= true_lanes(input(guard->predicate)) ^ (guard->negated ? kAllLanes : 0);
  }
  for (Observer* observer : grid.observers()) observer->executing(here, executed);
  const Step* step = &first;
  do {
    step = step->run(*this, *step);
  } while (step && !step->starts_instruction);
  for (Observer* observer : grid.observers()) observer->executed(here, executed);
  return step;
}

// Counts what the path has run, up to but not including an instruction.
void Context::settle(u32 end) {
  const s64 executed = std::exchange(executed_, 0) + (end - std::exchange(straight_from_, end));
  counts.warp_instructions += executed;
  counts.thread_instructions += executed * std::popcount(path().lanes);
  warp->clock += executed;
  block->clock += executed;
  block->turn_left -= executed;
}

const Step* Context::leave_for(const Step& step, u32 target) {
  straight_from_ = step.instruction + 1;  // go_to has counted it.
  const Path taken = take_path(step);
  send(taken, taken.lanes, target);
  return nullptr;
}

Path Context::take_path(const Step& step) {
  settle(step.instruction + 1);
  Path taken = warp->take(path_);
  taken.instruction = step.instruction;
  return taken;
}

void Context::send(const Path& from, LaneMask some, u32 target) const {
  const Ranking& ranking = code_->ranking();
  Path path{some, from.frame, target, ranking.rank_of_edge(from.instruction, target)};
  if (warp->polls.polling.code && ranking.loops_back(from.instruction, target)) {
    warp->polls.polling = {};
    warp->give_way(path);
  }
  warp->park(path);
}

void Context::wait(const Step& step, Path::State state) {
  settle(step.instruction + 1);
  path().instruction = step.instruction;
  path().state = state;
}

void Context::leave_behind(const Step& step, LaneMask skipping) {
  settle(step.instruction);
  counts.thread_instructions += std::popcount(skipping);
  path().instruction = step.instruction;
  path().lanes = lanes &= ~skipping;
  send(Path(path()), skipping, step.instruction + 1);
  budget_ = 0;  // So that the others stop to rejoin them.
}

void Context::note_reading(const Step& step, u64 address, u64 value) {
  warp->polls.note({code_, step.instruction}, address, value);
  if (warp->polls.polling.code) budget_ = 0;
}

void Context::yield_soon(const Step& step) {
  warp->polls.polling = {code_, step.instruction};
  budget_ = 0;
}

Site Context::site(const Step& step) const {
  path().instruction = step.instruction;
  return {grid, *block, *warp, path().frame, step.instruction, lanes};
}

void Context::raise(const Step& step, LaneMask failed, Fault fault) {
  settle(step.instruction);
  path().instruction = step.instruction;
  fault.block = block->index;
  fault.warp = warp->index;
  fault.lanes = failed;
  throw std::move(fault);
}

}  // namespace margay::machine
