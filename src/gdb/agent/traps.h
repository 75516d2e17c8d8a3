#pragma once

#include <map>
#include <optional>
#include <string>
#include <tuple>

#include "gdb/agent/gpu.h"
#include "gdb/mailbox.h"
#include "gdb/remote/packets.h"

namespace margay::gdb {

// gdb's breakpoints and watchpoints, kept as the session's.
class Traps {
 public:
  Traps(Gpu& gpu, const Mailbox& mailbox) : gpu_(gpu), mailbox_(mailbox) {}

  void apply(const TrapPacket& trap, std::optional<Twin> twin);
  void set_filters(std::string_view notice);

  // For watchpoints on memory that did not exist when they were set.
  void place_waiting_watchpoints();

  u64 address_of(debug::BreakpointId id) const;

  // For a stop reply. The second is for what a copy or fill has touched, and may be empty.
  std::string cause_of(debug::WatchpointId id) const;
  std::string cause_of(const device::Region& region, const device::Extent& extent,
                       bool is_written) const;

 private:
  using Conditions = std::vector<std::string>;

  struct Breakpoint {
    Conditions conditions;
    debug::BreakpointId id = 0;
  };

  struct Watchpoint {
    std::string cause() const;

    TrapPacket trap;
    std::optional<Twin> twin;
    debug::WatchpointId id = 0;  // Zero while it waits.
  };

  void place(u64 address, Breakpoint& breakpoint);
  void place(Watchpoint& watchpoint);
  debug::Condition condition_from(const Conditions& conditions) const;

  Gpu& gpu_;
  const Mailbox& mailbox_;
  std::map<u64, Breakpoint> breakpoints_;
  std::map<u64, Conditions> filters_;
  std::map<std::tuple<TrapPacket::Kind, u64, u64>, Watchpoint> watchpoints_;
};

}  // namespace margay::gdb
