#include "gdb/proxy/gpu_thread.h"

#include <poll.h>

#include <fstream>

#include "support/log.h"

namespace margay::gdb {
namespace {

using Kind = Letter::Kind;

// An agent that sleeps this long on a question waits for a lock that a stopped thread holds.
constexpr int kLookEveryMs = 100;
constexpr int kSleepyLooks = 30;

bool is_asleep(Ptid thread) {
  std::ifstream file(fmt::format("/proc/{}/task/{}/stat", thread.process, thread.thread));
  std::string line;
  std::getline(file, line);
  return line.find(") S ") != std::string::npos;
}

}  // namespace

std::optional<Ptid> GpuThread::id() const {
  const pid_t thread = mailbox_.agent_thread;
  return thread != 0 ? std::optional(Ptid{mailbox_.agent_process, thread}) : std::nullopt;
}

void GpuThread::reset() {
  mailbox_.agent_thread = 0;
  mailbox_.agent_process = 0;
  mailbox_.in_kernel = false;
  mailbox_.end_command();
  mailbox_.to_agent.clear();
  mailbox_.to_proxy.clear();
  host_breakpoints_.clear();
  stops_ = 0;
  is_stuck_ = false;
  exit_.reset();
  for (const auto& [name, text] : standing_) notify(text);
}

bool GpuThread::post(const Letter& letter) {
  const bool fits = mailbox_.to_agent.post(letter);
  mailbox_.wake_agent();
  return fits;
}

bool GpuThread::notify(std::string text) { return post({Kind::Notice, 0, std::move(text)}); }

void GpuThread::notify_standing(const std::string& name, std::string text) {
  standing_[name] = text;
  notify(std::move(text));
}

void GpuThread::resume(const Action& order) {
  is_stuck_ = false;
  post({Kind::Resume, stops_, order.text()});
}

bool GpuThread::interrupt() {
  if (!mailbox_.in_kernel || mailbox_.is_interrupted.exchange(true)) return false;
  mailbox_.wake_agent();
  return true;
}

void GpuThread::nudge() const { mailbox_.ring(); }

std::optional<Letter> GpuThread::take(Kind kind, u32 after) {
  while (auto letter = mailbox_.to_proxy.take()) {
    if (letter->kind == Kind::Output) output_ += letter->text;
    if (letter->kind == kind && letter->number > after) return letter;
  }
  return std::nullopt;
}

std::optional<StopReply> GpuThread::take_stop() {
  const auto letter = take(Kind::Stop, stops_);
  if (!letter) return std::nullopt;
  stops_ = letter->number;
  return StopReply(fmt::format("{}thread:{};", letter->text, id()->text()));
}

std::optional<std::string> GpuThread::ask(std::string text) {
  const u32 earlier = questions_++;
  if (!id() || exit_ || is_stuck_ || !post({Kind::Question, questions_, std::move(text)})) {
    return std::nullopt;
  }
  while (absorbs(run_alone(Action::Kind::Continue)) && !exit_) {
    if (auto answer = take(Kind::Answer, earlier)) return std::move(answer->text);
    if (is_stuck_) {
      say("the GPU cannot answer until the program runs on: a stopped thread holds a lock");
      break;
    }
  }
  return std::nullopt;
}

StopReply GpuThread::run_alone(Action::Kind kind) {
  Link& link = server_.link();
  link.send(to_vcont({{kind, *id()}}));
  server_.note_hidden_stop();
  pollfd reply{link.input(), POLLIN};
  for (int sleepy = 0; !is_stuck_ && poll(&reply, 1, kLookEveryMs) == 0;) {
    sleepy = is_asleep(*id()) ? sleepy + 1 : 0;
    is_stuck_ = sleepy == kSleepyLooks;
    if (is_stuck_) nudge();
  }
  StopReply stop(link.receive());
  if (stop.is_exit()) exit_ = stop;
  return stop;
}

bool GpuThread::absorbs(const StopReply& stop) {
  if (!stop.is_in_thread() || stop.thread() != id() || stop.signal() != Signal::Trap) return false;
  server_.note_hidden_stop();

  // A kernel's accesses have the session's watchpoints, but a copy into host memory has only these.
  if (stop.field("watch") || stop.field("rwatch") || stop.field("awatch"))
    return mailbox_.in_kernel;

  // The emulator has started a tool of its own.
  if (const auto child = stop.field("fork") ? stop.field("fork") : stop.field("vfork")) {
    server_.exchange(fmt::format("D;{:x}", Ptid::parse(*child).process));
  }

  const auto hit = host_breakpoints_.find(stop.register_value(kRip));
  if (hit != host_breakpoints_.end() && (stop.field("swbreak") || stop.field("hwbreak"))) {
    const std::string& insertion = hit->second;
    server_.exchange('z' + insertion.substr(1, insertion.find(';') - 1));
    run_alone(Action::Kind::Step);
    server_.exchange(insertion);
  }
  return true;
}

void GpuThread::note_host_breakpoint(const TrapPacket& trap, std::string_view packet) {
  if (trap.inserts) {
    host_breakpoints_[trap.address] = packet;
  } else {
    host_breakpoints_.erase(trap.address);
  }
}

}  // namespace margay::gdb
