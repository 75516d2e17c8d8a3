#pragma once

#include <map>
#include <optional>
#include <string>
#include <utility>

#include "gdb/mailbox.h"
#include "gdb/proxy/server.h"

namespace margay::gdb {

// The agent, from the proxy's side. gdb knows its thread as the GPU.
class GpuThread {
 public:
  GpuThread(Server& server, Mailbox& mailbox) : server_(server), mailbox_(mailbox) {}

  // Nothing until the program first uses the device.
  std::optional<Ptid> id() const;
  Mailbox& mailbox() const { return mailbox_; }

  // For a new program.
  void reset();

  // Notices wait for the agent, even one that has yet to start. A standing one is given to every
  // later run too, until another with its name replaces it.
  bool notify(std::string text);
  void notify_standing(const std::string& name, std::string text);

  // While the program is stopped: runs the agent alone until it answers. Nothing if it cannot.
  std::optional<std::string> ask(std::string text);

  // These two take effect when gdbserver next runs the thread. The second is false if there is no
  // kernel to stop, or if it has been asked already.
  void resume(const Action& order);
  bool interrupt();

  // While the program runs: makes gdbserver stop it, as if the agent had rung.
  void nudge() const;

  // Whether a stop is only the agent's own business, which this then deals with.
  bool absorbs(const StopReply& stop);

  // What the agent has posted: a stop that gdb has not had, and text for the user.
  std::optional<StopReply> take_stop();
  std::string take_output() { return std::exchange(output_, {}); }

  // The program may be killed during a question.
  std::optional<StopReply> take_exit() { return std::exchange(exit_, std::nullopt); }

  // The agent runs code that the user may break in, such as malloc, and must be helped past.
  void note_host_breakpoint(const TrapPacket& trap, std::string_view packet);
  bool has_host_breakpoint(u64 address) const { return host_breakpoints_.contains(address); }

 private:
  bool post(const Letter& letter);
  std::optional<Letter> take(Letter::Kind kind, u32 after);
  StopReply run_alone(Action::Kind kind);

  Server& server_;
  Mailbox& mailbox_;
  std::map<std::string, std::string> standing_;
  std::map<u64, std::string> host_breakpoints_;  // The packets that inserted them.
  u32 questions_ = 0;
  u32 stops_ = 0;
  bool is_stuck_ = false;
  std::string output_;
  std::optional<StopReply> exit_;
};

}  // namespace margay::gdb
