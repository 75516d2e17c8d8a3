#pragma once

#include <functional>
#include <map>
#include <optional>
#include <utility>
#include <variant>
#include <vector>

#include "debug/thread_id.h"

namespace margay::debug {

using WatchpointId = u32;  // From 1, and never reused.
using Bytes = std::vector<std::byte>;

// Memory to watch. An atomic both reads and writes.
struct WatchedMemory {
  enum class Trigger : u8 {
    Write,   // Even of the value that was there.
    Change,  // A write of another value.
    Read,
    Access,
  };

  ir::Space space = ir::Space::Global;
  u64 address = 0;  // In that space.
  u64 size = 0;
  Trigger trigger = Trigger::Write;

  // Whose accesses count; unset is anyone's. Each block has its own shared memory, and each
  // thread its own local memory.
  std::optional<u64> launch;  // Launch::id.
  std::optional<u64> block;
  std::optional<u32> thread;
};

// Something of one thread that has no address, such as a register. It is read before each of the
// thread's instructions, and stops the thread when it differs from the latest value read.
struct WatchedValue {
  u64 launch = 0;
  ThreadId thread;
  std::function<std::optional<Bytes>(const machine::Thread&)> read;  // Nothing if out of scope.
  std::optional<Bytes> latest;                                       // Start it at the value now.
};

using Watchpoint = std::variant<WatchedMemory, WatchedValue>;

struct WatchHit {
  WatchpointId watchpoint;
  ThreadId thread;
  machine::Pc pc;  // The instruction that did it.
  machine::AccessKind kind;
  u64 address;   // Of the whole access, in the watchpoint's space. Zero for a WatchedValue.
  Bytes before;  // What the access covers, either side of the warp's instruction.
  Bytes after;
};

// The watchpoints, and the hits that have yet to be reported.
class Watchpoints final : public machine::Observer {
 public:
  explicit Watchpoints(machine::Monitor& monitor) : monitor_(monitor) {}

  WatchpointId add(Watchpoint watchpoint);
  bool remove(WatchpointId id);
  const std::map<WatchpointId, Watchpoint>& all() const { return watchpoints_; }

  // For the session.
  bool watches_memory() const;
  bool watches_values(machine::Grid& grid) const;
  void note_places(machine::Grid& grid);
  void check_values(const machine::Site& site);
  bool has_hits() const { return !hits_.empty(); }
  std::vector<WatchHit> take_hits() { return std::exchange(hits_, {}); }

  bool wants_accesses() const override { return true; }
  void before_access(const machine::Site& site, const machine::Access& access) override;
  void after_access(const machine::Site& site, const machine::Access& access) override;

 private:
  void begin_hits(WatchpointId id, const WatchedMemory& watched, const machine::Site& site,
                  const machine::Access& access);

  machine::Monitor& monitor_;
  std::map<WatchpointId, Watchpoint> watchpoints_;
  std::map<WatchpointId, machine::Pc> last_read_at_;  // For each WatchedValue.
  std::vector<WatchHit> in_progress_;
  std::vector<WatchHit> hits_;
  WatchpointId next_id_ = 1;
};

}  // namespace margay::debug
