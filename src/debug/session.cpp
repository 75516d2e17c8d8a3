#include "debug/session.h"

#include <algorithm>

#include "debug/inspect.h"
#include "support/error.h"

namespace margay::debug {

using machine::first_lane;
using machine::Grid;
using machine::lane_bit;
using machine::LaneMask;
using machine::Progress;
using machine::Site;

namespace {

// Where no instruction failed, every thread polls for ever, and the first stands for them all.
ThreadId culprit_in(Grid& grid) {
  if (grid.fault()) return id_of(machine::Thread::at_fault(grid));
  const machine::Block& block = *grid.resident_blocks().front();
  const auto warp = std::ranges::find_if(block.warps, &machine::Warp::live);
  return {block.index, warp->index * machine::kWarpSize + first_lane(warp->live)};
}

}  // namespace

// ---- The focus ----

std::optional<machine::Thread> Session::focus() const {
  return launch_ ? find_live(*grid(), focus_) : std::nullopt;
}

void Session::set_focus(Dim3 block, Dim3 thread) {
  if (!launch_) throw Error("no kernel is running");
  set_focus(*launch_, block, thread);
}

void Session::set_focus(device::Launch& launch, Dim3 block, Dim3 thread) {
  using report::to_text;
  Grid& grid = *launch.grid;
  const machine::Launch& shape = grid.launch();
  if (!launch.selected) throw Error("--kernel or --launch leaves that launch out");
  if (!shape.grid.contains(block)) {
    throw Error("there is no block {} in a grid of {}", to_text(block), to_text(shape.grid));
  }
  if (!shape.block.contains(thread)) {
    throw Error("there is no thread {} in a block of {}", to_text(thread), to_text(shape.block));
  }
  const ThreadId id{shape.grid.index_of(block), static_cast<u32>(shape.block.index_of(thread))};
  if (!grid.has_started(id.block)) grid.start_block(id.block);
  if (!grid.resident_block(id.block)) throw Error("block {} has finished", to_text(block));
  if (!find_live(grid, id)) {
    throw Error("thread {} of block {} has exited", to_text(thread), to_text(block));
  }
  launch_ = &launch;
  focus_ = id;
}

LaneMask Session::focus_among(const Site& site) const {
  return &site.grid == grid() && holds(site, focus_) ? lane_bit(focus_.lane()) : 0;
}

// ---- Launches ----

bool Session::holds_caller(const device::Function& function) {
  return front_end_.holds_caller(function);
}

void Session::launch_started(device::Launch& launch) {
  if (!launch.selected) return;
  breakpoints_.bind(launch.function.kernel);
  if (!may_stop_in(launch)) return;
  front_end_.launch_began(launch);

  const bool stepped_in = is_stepping() && !launch_;
  if (stop_at_launch_ == StopAtLaunch::Never && !stepped_in) return;
  if (stop_at_launch_ == StopAtLaunch::Next) stop_at_launch_ = StopAtLaunch::Never;
  launch.grid->start_block(0);
  stop(&launch, {Launched{}});
}

Progress Session::advance(device::Launch& launch) {
  for (;;) {
    arm(launch);
    const Progress progress = launch.advance();
    if (progress != Progress::Stopped) return progress;
    if (!halt_ && watchpoints_.has_hits()) halt_ = halt_for_watchpoints();
    if (halt_) stop(&launch, *std::exchange(halt_, std::nullopt));
    if (is_stepping() && launch_ != &launch) return Progress::Paused;  // The focus's turn.
  }
}

void Session::faulted(device::Launch& launch, const report::Finding& finding) {
  watchpoints_.take_hits();
  if (!may_stop_in(launch)) return;
  stop(&launch, {Faulted{&finding}, culprit_in(*launch.grid)});
  if (is_stepping()) resume_ = Resume::run();
}

void Session::launch_ended(device::Launch& launch) {
  if (!launch.selected) return;
  breakpoints_.unbind(launch.function.kernel);
  const bool had_focus = launch_ == &launch;
  if (had_focus) launch_ = nullptr;
  if (!may_stop_in(launch)) return;
  front_end_.launch_ended(launch);
  if (had_focus && is_stepping()) stop(nullptr, {KernelEnded{}});
}

bool Session::may_stop_in(const device::Launch& launch) const {
  return launch.selected && resume_.kind != Resume::Kind::Detach;
}

Session::Vigilance Session::vigilance_for(const device::Launch& launch) const {
  if (!may_stop_in(launch)) return {};
  return {.every_instruction = interrupt_requested_ || (is_stepping() && &launch == launch_) ||
                               watchpoints_.watches_values(*launch.grid),
          .every_access = watchpoints_.watches_memory()};
}

void Session::arm(device::Launch& launch) {
  Grid& grid = *launch.grid;
  advancing_ = &launch;
  vigilance_ = vigilance_for(launch);
  asks_everywhere = vigilance_.every_instruction;
  grid.set_monitor(this);
  grid.detach(watchpoints_);
  if (vigilance_.every_access) grid.attach(watchpoints_);
  watchpoints_.note_places(grid);
  if (&launch == launch_ && focus()) {
    grid.prefer(focus_.block, focus_.warp());
  } else {
    grid.prefer_none();
  }
}

// An interruption takes effect by way of asking everywhere, so that it finds a thread to stop in.
bool Session::interrupts() {
  front_end_.poll();
  return vigilance_for(*advancing_) != vigilance_;
}

void Session::stop(device::Launch* launch, Halt halt) {
  if (halt.warp) halt.warp->announced &= ~halt.unanswered;
  const Stop stop{.reason = std::move(halt.reason),
                  .focus_changed = launch && (launch != launch_ || halt.focus != focus_),
                  .passed = std::exchange(passed_, {})};
  launch_ = launch;
  focus_ = halt.focus;
  interrupt_requested_ = false;

  resume_ = front_end_.stopped(stop);

  if (const auto thread = focus()) {
    focus_has_left_ = (thread->warp.announced & lane_bit(thread->lane)) != 0 ||
                      path_of(*thread).state != machine::Path::State::Ready;
  }
}

// ---- Deciding to stop ----

bool Session::stops_before(const Site& site) {
  if (may_stop_in(*advancing_)) halt_ = halt_at(site);
  return halt_.has_value();
}

std::optional<Session::Halt> Session::halt_at(const Site& site) {
  watchpoints_.check_values(site);
  std::optional<Halt> halt;
  if (watchpoints_.has_hits()) {
    halt = halt_for_watchpoints();
  } else if (interrupt_requested_) {
    const bool keeps_focus = &site.grid == grid() && focus();
    halt = Halt{Interrupted{}, keeps_focus ? focus_ : first_thread(site, site.lanes)};
  } else if (!is_stepping() || !launch_) {
    return halt_for_breakpoints(site, site.lanes);
  } else if (focus_among(site) != 0 || focus()) {
    return halt_step_at(site);
  } else {
    halt = Halt{FocusExited{focus_}, first_thread(site, site.lanes)};
  }
  halt->warp = &site.warp;
  halt->unanswered = site.lanes;
  return halt;
}

std::optional<Session::Halt> Session::halt_step_at(const Site& site) {
  const LaneMask focus_lane = focus_among(site);
  if (focus_lane != 0 && std::exchange(focus_has_left_, true)) {
    if (auto halt = halt_for_breakpoints(site, focus_lane)) return halt;
    if (resume_.has_arrived(thread_at(site, focus_.lane()))) {
      return Halt{Stepped{}, focus_, &site.warp, site.lanes & ~focus_lane};
    }
  }
  pass_breakpoints(site, site.lanes & ~focus_lane);
  return std::nullopt;
}

// A breakpoint that is not per thread has had its stop if any lane of the path has been answered.
LaneMask Session::lanes_that_hit(const Site& site, const Breakpoint& breakpoint) const {
  if (!breakpoint.is_per_thread()) {
    return site.warp.path_of(first_lane(site.lanes))->lanes == site.lanes ? site.lanes : 0;
  }
  const LaneMask lanes = breakpoint.focus_only ? focus_among(site) : site.lanes;
  return breakpoint.condition && lanes != 0 ? breakpoint.condition(site, lanes) & lanes : lanes;
}

std::optional<Session::Halt> Session::halt_for_breakpoints(const Site& site, LaneMask among) {
  const std::vector<BreakpointId>& here = breakpoints_.at(site.pc());
  const auto hitting = [&](BreakpointId id) {
    return lanes_that_hit(site, breakpoints_.all().at(id)) & among;
  };
  LaneMask lanes = 0;
  for (const BreakpointId id : here) lanes |= hitting(id);
  if (lanes == 0) return std::nullopt;

  const LaneMask focus_lane = lanes & focus_among(site);
  const LaneMask chosen = focus_lane != 0 ? focus_lane : lane_bit(first_lane(lanes));
  HitBreakpoints hit;
  for (const BreakpointId id : here) {
    if ((hitting(id) & chosen) == 0) continue;
    hit.ids.push_back(id);
    breakpoints_.count_hits(id, 1);
  }
  return Halt{std::move(hit), first_thread(site, chosen), &site.warp, site.lanes & ~chosen};
}

void Session::pass_breakpoints(const Site& site, LaneMask among) {
  for (const BreakpointId id : breakpoints_.at(site.pc())) {
    const Breakpoint& breakpoint = breakpoints_.all().at(id);
    const LaneMask lanes = lanes_that_hit(site, breakpoint) & among;
    const bool is_focus_leaving = !breakpoint.is_per_thread() && among != site.lanes;
    if (lanes == 0 || is_focus_leaving) continue;

    auto passed = std::ranges::find(passed_, id, &PassedBreakpoint::id);
    if (passed == passed_.end())
      passed = passed_.insert(passed, {id, 0, first_thread(site, lanes)});
    const u64 hits = breakpoint.is_per_thread() ? std::popcount(lanes) : 1;
    passed->hits += hits;
    breakpoints_.count_hits(id, hits);
  }
}

Session::Halt Session::halt_for_watchpoints() {
  std::vector<WatchHit> hits = watchpoints_.take_hits();
  const auto by_focus = std::ranges::find(hits, focus_, &WatchHit::thread);
  if (advancing_ == launch_ && by_focus != hits.end())
    std::rotate(hits.begin(), by_focus, by_focus + 1);
  const ThreadId thread = hits.front().thread;
  return {HitWatchpoints{std::move(hits)}, thread};
}

}  // namespace margay::debug
