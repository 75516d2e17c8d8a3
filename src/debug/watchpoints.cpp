#include "debug/watchpoints.h"

#include <algorithm>

#include "debug/inspect.h"

namespace margay::debug {

using machine::AccessKind;
using Trigger = WatchedMemory::Trigger;

namespace {

u64 window_base(ir::Space space) { return u64{ir::window_of(space)} << 32; }

bool fires(Trigger trigger, AccessKind kind) {
  if (trigger == Trigger::Access) return true;
  return kind != (trigger == Trigger::Read ? AccessKind::Write : AccessKind::Read);
}

Bytes contents(const machine::Site& site, ThreadId thread, ir::Space space, u64 address, u64 size) {
  Bytes bytes(size);
  thread_at(site, thread.lane()).read(space, address, bytes);
  return bytes;
}

// The access may cover more than is watched.
bool changes_watched_bytes(const WatchHit& hit, const WatchedMemory& watched) {
  for (size_t i = 0; i < hit.before.size(); ++i) {
    if (hit.address + i - watched.address < watched.size && hit.before[i] != hit.after[i]) {
      return true;
    }
  }
  return false;
}

}  // namespace

WatchpointId Watchpoints::add(Watchpoint watchpoint) {
  watchpoints_.emplace(next_id_, std::move(watchpoint));
  return next_id_++;
}

bool Watchpoints::remove(WatchpointId id) {
  last_read_at_.erase(id);
  return watchpoints_.erase(id) != 0;
}

bool Watchpoints::watches_memory() const {
  return std::ranges::any_of(watchpoints_, [](const auto& entry) {
    return std::holds_alternative<WatchedMemory>(entry.second);
  });
}

bool Watchpoints::watches_values(machine::Grid& grid) const {
  return std::ranges::any_of(watchpoints_, [&](const auto& entry) {
    const auto* watched = std::get_if<WatchedValue>(&entry.second);
    return watched && watched->launch == grid.launch().id && find_live(grid, watched->thread);
  });
}

void Watchpoints::check_values(const machine::Site& site) {
  for (auto& [id, watchpoint] : watchpoints_) {
    auto* watched = std::get_if<WatchedValue>(&watchpoint);
    if (!watched || watched->launch != site.grid.launch().id || !holds(site, watched->thread)) {
      continue;
    }
    const machine::Pc culprit =
        std::exchange(last_read_at_.try_emplace(id, site.pc()).first->second, site.pc());
    std::optional<Bytes> now = watched->read(thread_at(site, watched->thread.lane()));
    if (!now || now == watched->latest) continue;
    hits_.push_back({.watchpoint = id,
                     .thread = watched->thread,
                     .pc = culprit,
                     .kind = AccessKind::Write,
                     .address = 0,
                     .before = watched->latest.value_or(Bytes{}),
                     .after = *now});
    watched->latest = std::move(now);
  }
}

// A thread that is resumed may run the instruction it stands at without being asked again.
void Watchpoints::note_places(machine::Grid& grid) {
  for (const auto& [id, watchpoint] : watchpoints_) {
    const auto* watched = std::get_if<WatchedValue>(&watchpoint);
    if (!watched || watched->launch != grid.launch().id || last_read_at_.contains(id)) continue;
    if (const auto thread = find_live(grid, watched->thread)) last_read_at_[id] = pc_of(*thread);
  }
}

void Watchpoints::before_access(const machine::Site& site, const machine::Access& access) {
  in_progress_.clear();
  for (const auto& [id, watchpoint] : watchpoints_) {
    const auto* watched = std::get_if<WatchedMemory>(&watchpoint);
    if (watched && fires(watched->trigger, access.kind) &&
        watched->launch.value_or(site.grid.launch().id) == site.grid.launch().id &&
        watched->block.value_or(site.block.index) == site.block.index) {
      begin_hits(id, *watched, site, access);
    }
  }
}

void Watchpoints::begin_hits(WatchpointId id, const WatchedMemory& watched,
                             const machine::Site& site, const machine::Access& access) {
  const u64 begin = window_base(watched.space) + watched.address;
  for (const u32 lane : machine::EachLane(site.lanes)) {
    const u64 generic = access.addresses[lane];
    if (generic - begin >= watched.size && begin - generic >= access.bytes) continue;
    const ThreadId thread = id_of(thread_at(site, lane));
    if (watched.thread.value_or(thread.thread) != thread.thread) continue;
    const u64 address = generic - window_base(watched.space);
    in_progress_.push_back({id, thread, site.pc(), access.kind, address,
                            contents(site, thread, watched.space, address, access.bytes)});
  }
}

void Watchpoints::after_access(const machine::Site& site, const machine::Access& access) {
  for (WatchHit& hit : std::exchange(in_progress_, {})) {
    const auto& watched = std::get<WatchedMemory>(watchpoints_.at(hit.watchpoint));
    hit.after = contents(site, hit.thread, watched.space, hit.address, access.bytes);
    if (watched.trigger == Trigger::Change && !changes_watched_bytes(hit, watched)) continue;
    hits_.push_back(std::move(hit));
    monitor_.stops_after_instruction = true;
  }
}

}  // namespace margay::debug
