#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "support/integers.h"

// The packets that margay looks inside. All others pass between gdb and gdbserver unread.
namespace margay::gdb {

// gdb's own numbering, which is not Linux's.
enum class Signal : u8 {
  None = 0,
  Interrupt = 2,
  Trap = 5,
  Abort = 6,
  Bus = 10,
  Segmentation = 11
};

// x86-64's, as the protocol numbers them.
inline constexpr u32 kRbp = 6;
inline constexpr u32 kRsp = 7;
inline constexpr u32 kRip = 16;

// A host thread, or several.
struct Ptid {
  static constexpr s64 kAll = -1;

  static Ptid parse(std::string_view text);
  std::string text() const;
  bool covers(Ptid one) const;
  bool operator==(const Ptid&) const = default;

  s64 process = kAll;
  s64 thread = kAll;
};

// T, W, X and the like.
class StopReply {
 public:
  explicit StopReply(std::string text) : text_(std::move(text)) {}

  const std::string& text() const { return text_; }
  bool is_in_thread() const { return text_.starts_with('T'); }
  bool is_exit() const { return text_.starts_with('W') || text_.starts_with('X'); }

  // For a stop in a thread.
  Signal signal() const;
  Ptid thread() const { return Ptid::parse(field("thread").value_or("")); }
  u64 register_value(u32 number) const;
  std::optional<std::string_view> field(std::string_view name) const;

 private:
  std::string text_;
};

// A stop reply but for the thread's id, which goes at the end. `cause` is empty or ends in ';'.
std::string stop_at(Signal signal, std::string_view cause, u64 rip, u64 rsp);

// One of the actions in vCont. A thread does the first that covers it.
struct Action {
  enum class Kind : char { Continue = 'c', Step = 's', StepRange = 'r' };

  static Action parse(std::string_view text);
  std::string text() const;

  Kind kind = Kind::Continue;
  Ptid threads;
  Signal signal = Signal::None;
  u64 begin = 0;
  u64 end = 0;
};

std::vector<Action> parse_vcont(std::string_view packet);
std::string to_vcont(const std::vector<Action>& actions);

// Z and z.
struct TrapPacket {
  enum class Kind : u8 { Breakpoint, HardwareBreakpoint, WatchWrites, WatchReads, WatchAccesses };

  static TrapPacket parse(std::string_view packet);
  bool is_breakpoint() const { return kind <= Kind::HardwareBreakpoint; }

  bool inserts;
  Kind kind;
  u64 address;
  u64 size;
  std::vector<std::string> conditions;  // Bytecode. It stops if any holds, or there are none.
};

// m, M and X.
struct MemoryPacket {
  static MemoryPacket parse(std::string_view packet);

  u64 address;
  u64 size;
  std::optional<std::string> written;
};

}  // namespace margay::gdb
