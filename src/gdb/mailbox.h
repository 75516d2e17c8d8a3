#pragma once

#include <sys/types.h>

#include <array>
#include <atomic>
#include <chrono>
#include <optional>
#include <string>

#include "support/integers.h"

// How the proxy talks to the agent: through memory that they share.
//
// The agent is a thread of the program, so gdbserver may freeze it between any two instructions.
// Nothing here therefore takes a lock. To be heard, the agent posts a letter and rings: it sends
// itself SIGTRAP, which gdbserver reports to the proxy and the proxy keeps from gdb.
namespace margay::gdb {

struct Letter {
  enum class Kind : u8 {
    // To the agent. The first two hold a packet, of gdb's or of those below.
    Notice,
    Question,  // Numbered, since an answer may come too late.
    Resume,    // An Action, and the number of the latest stop that gdb has heard of.

    // To the proxy.
    Answer,
    Stop,  // Numbered. It is posted again if a Resume shows that gdb missed it.
    Output,
  };

  Kind kind;
  u32 number = 0;
  std::string text;
};

// Before a memory or watchpoint packet for a host twin: "@CELL,TWIN;".
inline constexpr std::string_view kTwinPrefix = "@";
// Followed by a request from the extension, in JSON.
inline constexpr std::string_view kRequestPrefix = "q";
// "FADDRESS,BYTECODE,...;...": conditions for the breakpoints that gdb inserts without its own.
inline constexpr std::string_view kFiltersPrefix = "F";
// "LPATH": load the modules of this executable or library, so that their variables exist.
inline constexpr std::string_view kLoadPrefix = "L";
// "AADDRESS": is this one of the device's addresses?
inline constexpr std::string_view kIsDevicePrefix = "A";

// Letters from one writer to one reader.
class Tray {
 public:
  bool post(const Letter& letter);  // False if there is no room.
  std::optional<Letter> take();
  void clear() { taken_ = posted_.load(); }

 private:
  struct Header {
    Letter::Kind kind;
    u32 number;
    u64 size;
  };

  void copy_in(u64 position, const void* from, size_t size);
  void copy_out(u64 position, void* to, size_t size) const;

  std::atomic<u64> posted_;
  std::atomic<u64> taken_;
  std::array<char, 16 << 20> ring_;
};

// It starts as zeros.
struct Mailbox {
  // For the proxy: a new one, and the NAME=VALUE environment entry that leads to it.
  static std::pair<Mailbox&, std::string> create();

  // For the program. Null if there is no proxy.
  static Mailbox* open();

  // Whether gdbserver is tracing this process. Those that the program starts have the mailbox too.
  bool is_traced() const;

  // Makes the calling thread the agent, if it is traced and there is no other.
  bool claim();

  // Sends the agent its signal, from either side.
  void ring() const;

  // Clears the flags that last for one of the user's commands.
  void end_command() { needs_host = is_interrupted = follows_focus = enters_kernel = false; }

  void wake_agent();

  // Returns once `wakeups` differs from `seen`, or sooner.
  void sleep(u32 seen, std::optional<std::chrono::microseconds> limit);

  std::atomic<pid_t> gdbserver;
  std::atomic<pid_t> agent_process;
  std::atomic<pid_t> agent_thread;
  std::atomic<bool> in_kernel;  // One that the session can stop in.
  std::atomic<u32> wakeups;

  // The user's command has taken so many steps that the focus may be waiting for the host.
  std::atomic<bool> needs_host;

  // Ctrl-C. It stands until it has its own stop, or the user sees another.
  std::atomic<bool> is_interrupted;

  std::atomic<bool> stops_at_api_failures;

  // What the user's command wants, which gdb's packets do not tell.
  std::atomic<bool> follows_focus;  // It steps a device thread, even where gdb says continue.
  std::atomic<bool> enters_kernel;  // It is `step` on the host.

  Tray to_agent;
  Tray to_proxy;
};

}  // namespace margay::gdb
