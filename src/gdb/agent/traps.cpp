#include "gdb/agent/traps.h"

#include <fmt/core.h>

#include <algorithm>

#include "debug/inspect.h"
#include "gdb/condition/evaluator.h"
#include "gdb/remote/text.h"

namespace margay::gdb {
namespace {

using debug::WatchedMemory;
using machine::LaneMask;

class LanesAtSite final : public condition::Lanes {
 public:
  LanesAtSite(const shadow::AddressSpace& addresses, const machine::Site& site)
      : addresses_(addresses), site_(site) {}

  // Any thread's will do, since a frame is read as the thread that asks.
  u64 frame_address() const override {
    return shadow::frame_address(0, site_.warp.frames[site_.frame].depth);
  }

  LaneMask load(LaneMask lanes, u64 address, u32 size, condition::Words& words) const override {
    const machine::Thread any = debug::thread_at(site_, machine::first_lane(lanes));
    return addresses_.read_lanes(any, lanes, address, size, words);
  }

  LaneMask gather(LaneMask lanes, u32 size, condition::Words& words) const override {
    const u64 first = words[machine::first_lane(lanes)];
    bool is_uniform = true;
    for (const u32 lane : machine::EachLane(lanes)) is_uniform &= words[lane] == first;
    if (is_uniform) return load(lanes, first, size, words);

    for (const u32 lane : machine::EachLane(lanes)) {
      const machine::Thread thread = debug::thread_at(site_, lane);
      const u64 address = std::exchange(words[lane], 0);
      const auto bytes = std::as_writable_bytes(std::span(&words[lane], 1)).first(size);
      if (addresses_.read(&thread, address, bytes) != size) lanes &= ~machine::lane_bit(lane);
    }
    return lanes;
  }

 private:
  const shadow::AddressSpace& addresses_;
  const machine::Site& site_;
};

// gdb passes over a write that changes nothing, and a stop for one would move the focus unseen.
WatchedMemory::Trigger trigger_of(TrapPacket::Kind kind) {
  switch (kind) {
    case TrapPacket::Kind::WatchWrites: return WatchedMemory::Trigger::Change;
    case TrapPacket::Kind::WatchReads: return WatchedMemory::Trigger::Read;
    default: return WatchedMemory::Trigger::Access;
  }
}

debug::WatchedValue watch_value(const shadow::AddressSpace& addresses, const TrapPacket& trap,
                                const machine::Thread& owner) {
  const auto read = [&addresses, trap](const machine::Thread& thread) {
    debug::Bytes bytes(trap.size);
    const bool has_value = addresses.read(&thread, trap.address, bytes) == bytes.size();
    return has_value ? std::optional(bytes) : std::nullopt;
  };
  return {owner.grid.launch().id, debug::id_of(owner), read, read(owner)};
}

// Shared and local addresses mean the memory of the thread that is in focus now.
WatchedMemory watch_window(const TrapPacket& trap, const machine::Thread& owner) {
  const ir::Space space = ir::space_of(trap.address);
  WatchedMemory watched{space, static_cast<u32>(trap.address), trap.size, trigger_of(trap.kind),
                        owner.grid.launch().id};
  if (space != ir::Space::Parameter) watched.block = owner.block.index;
  if (space == ir::Space::Local) watched.thread = owner.index();
  return watched;
}

bool overlaps(const WatchedMemory& watched, const device::Region& region,
              const device::Extent& extent) {
  for (u64 slice = 0; slice < extent.depth; ++slice) {
    for (u64 row = 0; row < extent.height; ++row) {
      const u64 begin = region.address + slice * region.slice_pitch + row * region.row_pitch;
      if (begin < watched.address + watched.size && watched.address < begin + extent.width) {
        return true;
      }
    }
  }
  return false;
}

}  // namespace

void Traps::apply(const TrapPacket& trap, std::optional<Twin> twin) {
  if (trap.is_breakpoint()) {
    Breakpoint& breakpoint = breakpoints_[trap.address];
    breakpoint.conditions = trap.conditions;
    if (trap.inserts) return place(trap.address, breakpoint);
    gpu_.session.breakpoints().remove(breakpoint.id);
    breakpoints_.erase(trap.address);
    return;
  }
  const auto entry =
      watchpoints_.try_emplace({trap.kind, trap.address, trap.size}, Watchpoint{trap, twin}).first;
  if (trap.inserts) return place(entry->second);
  gpu_.session.watchpoints().remove(entry->second.id);
  watchpoints_.erase(entry);
}

void Traps::set_filters(std::string_view notice) {
  filters_.clear();
  for (Cursor entries(notice); !entries.at_end();) {
    Cursor entry(entries.field(';'));
    Conditions& conditions = filters_[entry.number()];
    while (!entry.at_end()) conditions.push_back(from_hex(entry.field(',')));
  }
  for (auto& [address, breakpoint] : breakpoints_) place(address, breakpoint);
}

void Traps::place(u64 address, Breakpoint& breakpoint) {
  const auto location = [&addresses = gpu_.addresses, address](const machine::Code& code) {
    const u64 index = (address - addresses.address_of({&code, 0})) / shadow::kInstructionBytes;
    return std::vector<u32>(index < code.body().instructions.size() ? 1 : 0, index);
  };
  debug::Condition condition;
  if (!breakpoint.conditions.empty()) {
    condition = condition_from(breakpoint.conditions);
  } else if (const auto filter = filters_.find(address); filter != filters_.end()) {
    condition = condition_from(filter->second);
  }
  gpu_.session.breakpoints().remove(breakpoint.id);
  breakpoint.id = gpu_.session.breakpoints().add({location, std::move(condition)});
}

debug::Condition Traps::condition_from(const Conditions& conditions) const {
  std::vector<condition::Evaluator> evaluators(conditions.begin(), conditions.end());
  return [this, evaluators](const machine::Site& site, LaneMask lanes) {
    const LanesAtSite source(gpu_.addresses, site);
    LaneMask qualifying = 0;
    for (const auto& evaluator : evaluators) qualifying |= evaluator.qualifying(source, lanes);

    // A step's own breakpoint may share the place, and gdb does not say so.
    if (mailbox_.follows_focus) {
      const auto focus = gpu_.session.focus();
      if (focus && &focus->warp == &site.warp) qualifying |= lanes & machine::lane_bit(focus->lane);
    }
    return qualifying;
  };
}

void Traps::place(Watchpoint& watchpoint) {
  if (watchpoint.id != 0) return;
  const TrapPacket& trap = watchpoint.trap;
  debug::Watchpoints& session = gpu_.session.watchpoints();
  const auto focus = gpu_.session.focus();

  if (!shadow::is_virtual(trap.address)) {
    const auto address =
        watchpoint.twin ? watchpoint.twin->translate(gpu_, trap.address) : trap.address;
    if (!address || !gpu_.device.machine().memory.find(*address)) return;
    watchpoint.id =
        session.add(WatchedMemory{ir::Space::Global, *address, trap.size, trigger_of(trap.kind)});
  } else if (focus && shadow::is_in_register(trap.address)) {
    watchpoint.id = session.add(watch_value(gpu_.addresses, trap, *focus));
  } else if (focus && ir::space_of(trap.address) != ir::Space::Global) {
    watchpoint.id = session.add(watch_window(trap, *focus));
  }
}

void Traps::place_waiting_watchpoints() {
  for (auto& [key, watchpoint] : watchpoints_) {
    if (!shadow::is_virtual(watchpoint.trap.address)) place(watchpoint);
  }
}

u64 Traps::address_of(debug::BreakpointId id) const {
  const auto found =
      std::ranges::find(breakpoints_, id, [](const auto& entry) { return entry.second.id; });
  return found != breakpoints_.end() ? found->first : 0;
}

std::string Traps::Watchpoint::cause() const {
  using enum TrapPacket::Kind;
  const char* name = trap.kind == WatchWrites  ? "watch"
                     : trap.kind == WatchReads ? "rwatch"
                                               : "awatch";
  return fmt::format("{}:{:x};", name, trap.address);
}

std::string Traps::cause_of(debug::WatchpointId id) const {
  const auto found =
      std::ranges::find(watchpoints_, id, [](const auto& entry) { return entry.second.id; });
  return found != watchpoints_.end() ? found->second.cause() : "";
}

std::string Traps::cause_of(const device::Region& region, const device::Extent& extent,
                            bool is_written) const {
  using enum TrapPacket::Kind;
  for (const auto& [id, watchpoint] : gpu_.session.watchpoints().all()) {
    const auto* watched = std::get_if<WatchedMemory>(&watchpoint);
    if (!watched || watched->space != ir::Space::Global) continue;
    const bool ignores = watched->trigger == trigger_of(is_written ? WatchReads : WatchWrites);
    if (!ignores && overlaps(*watched, region, extent)) return cause_of(id);
  }
  return "";
}

}  // namespace margay::gdb
