#include "console/announcer.h"

#include <fmt/format.h>

#include <algorithm>

#include "console/addresses.h"
#include "console/describe.h"
#include "debug/inspect.h"

namespace margay::console {

using machine::AccessKind;

namespace {

std::string_view access_text(AccessKind kind) {
  switch (kind) {
    case AccessKind::Read: return "load from";
    case AccessKind::Write: return "store to";
    case AccessKind::Atomic: return "atomic on";
  }
  return {};
}

// An element as it was on one side of an access, which may have covered only part of it.
u128 element_with(u128 current, u64 element_address, const debug::Bytes& accessed, u64 address,
                  u32 size) {
  const auto bytes = std::as_writable_bytes(std::span(&current, 1));
  for (u32 i = 0; i < size; ++i) {
    const u64 offset = element_address + i - address;
    if (offset < accessed.size()) bytes[i] = accessed[offset];
  }
  return current;
}

}  // namespace

void Announcer::announce(const debug::Stop& stop) {
  for (const debug::PassedBreakpoint& passed : stop.passed) show_passed(passed);
  std::visit([this](const auto& reason) { explain(reason); }, stop.reason);
  if (const auto focus = context_.session.focus()) show_divergence(*focus, stop.focus_changed);
  context_.lists_steps = false;
}

void Announcer::explain(const debug::Launched& /*reason*/) {
  const machine::Launch& launch = context_.session.grid()->launch();
  context_.print("Attaching debugger to kernel '{}' <<<{}, {}>>>",
                 function_name(*launch.kernel->code), report::to_text(launch.grid),
                 report::to_text(launch.block));
  show_position(context_);
}

void Announcer::explain(const debug::Stepped& /*reason*/) {
  if (!context_.lists_steps) show_position(context_);
}

void Announcer::explain(const debug::HitBreakpoints& reason) {
  show_focus(context_, fmt::format("Breakpoint {}", fmt::join(reason.ids, " and ")));
}

void Announcer::explain(const debug::HitWatchpoints& reason) {
  const machine::Pc pc = reason.hits.front().pc;
  context_.print("After {}: {}", pc_text(pc, debug::pc_of(context_.focus()).code), pc->text);
  for (const debug::WatchHit& hit : reason.hits) show_hit(hit);
  show_focus(context_, fmt::format("Watchpoint #{}", reason.hits.front().watchpoint));
}

void Announcer::explain(const debug::Faulted& reason) {
  show_focus(context_,
             fmt::format("Stopped at the fault ({})", report::name_of(reason.finding->kind)));
}

void Announcer::explain(const debug::Interrupted& /*reason*/) {
  context_.input.abandon_scripts();
  show_focus(context_, "Interrupted");
}

void Announcer::explain(const debug::FocusExited& /*reason*/) {
  show_focus(context_, "The thread has exited. New focus");
}

void Announcer::explain(const debug::KernelEnded& /*reason*/) {
  context_.print("The kernel has finished. 'step' stops at the next launch; 'continue' runs on.");
}

void Announcer::show_hit(const debug::WatchHit& hit) {
  const auto* watched =
      std::get_if<debug::WatchedMemory>(&context_.session.watchpoints().all().at(hit.watchpoint));
  const WatchpointNote& note = context_.watchpoints.at(hit.watchpoint);
  if (!watched) {
    context_.print("  #{}: {}", hit.watchpoint, note.description);
    context_.print("    old value = {}, new value = {}", note.type->format(bits_of(hit.before)),
                   note.type->format(bits_of(hit.after)));
    return;
  }
  context_.print("  #{}: {} - {} {} {:#x}, {}", hit.watchpoint,
                 thread_text(*context_.session.grid(), hit.thread), access_text(hit.kind),
                 ir::name_of(watched->space), hit.address, count_text(hit.after.size(), "byte"));
  show_values(hit, *watched);
}

void Announcer::show_values(const debug::WatchHit& hit, const debug::WatchedMemory& watched) {
  const ValueType& type = *context_.watchpoints.at(hit.watchpoint).type;
  const u64 begin = std::max(hit.address, watched.address) - watched.address;
  const u64 end = std::min(hit.address + hit.after.size() - watched.address, watched.size);
  for (u64 i = begin / type.bytes; i * type.bytes < end; ++i) {
    const u64 address = watched.address + i * type.bytes;
    const u128 current = load(context_, watched.space, address, type.bytes).value_or(0);
    const auto text = [&](const debug::Bytes& accessed) {
      return type.format(element_with(current, address, accessed, hit.address, type.bytes));
    };
    if (hit.kind == AccessKind::Read) {
      context_.print("    [{}] value = {}", i, text(hit.before));
    } else {
      context_.print("    [{}] old value = {}, new value = {}", i, text(hit.before),
                     text(hit.after));
    }
  }
}

void Announcer::show_passed(const debug::PassedBreakpoint& passed) {
  const bool per_thread = context_.session.breakpoints().all().at(passed.id).is_per_thread();
  const machine::Grid* grid = context_.session.grid();
  context_.print("During the step, others passed breakpoint {}: {}{}", passed.id,
                 count_text(passed.hits, per_thread ? "thread" : "warp"),
                 grid ? ", starting with " + thread_text(*grid, passed.first) : "");
}

void Announcer::show_divergence(const machine::Thread& focus, bool focus_changed) {
  const bool diverged = focus.warp.paths.size() > 1;
  const machine::LaneMask lanes = diverged ? debug::path_of(focus).lanes : 0;
  const bool is_news = std::exchange(lanes_shown_, lanes) != lanes;
  if (diverged && (is_news || focus_changed)) {
    context_.print("Warp {} has diverged: {}", focus.warp.index,
                   fmt::join(lane_clauses(focus), "; "));
  } else if (is_news && !focus_changed) {
    context_.print("Warp {} has reconverged", focus.warp.index);
  }
}

}  // namespace margay::console
