#include "gdb/agent/agent.h"

#include <csignal>

#include "debug/inspect.h"
#include "gdb/agent/target.h"
#include "gdb/agent/wording.h"
#include "support/log.h"

namespace margay::gdb {
namespace {

using debug::Resume;
using report::to_text;
using Kind = Letter::Kind;
using Scope = Settings::Scope;

constexpr u64 kStepsInATurn = 1024;

Signal signal_for(report::Kind kind) {
  using enum report::Kind;
  switch (kind) {
    case OutOfBounds:
    case UseAfterFree:
    case InvalidAddress:
    case StackOverflow: return Signal::Segmentation;
    case Misaligned: return Signal::Bus;
    default: return Signal::Abort;
  }
}

std::string thread_text(const machine::Launch& launch, debug::ThreadId id) {
  return fmt::format("block {}, thread {}", to_text(launch.grid.position(id.block)),
                     to_text(launch.block.position(id.thread)));
}

class Agent final : public device::Idler, public device::Listener, private debug::FrontEnd {
 public:
  Agent(device::Device& device, Mailbox& mailbox) : mailbox_(mailbox), gpu_(device, *this) {
    device.add_listener(*this);
    device.set_supervisor(gpu_.session);
    device.set_idler(*this);
  }

  void thread_started() override { is_attached_ = mailbox_.claim(); }
  void sleep(std::optional<std::chrono::microseconds> limit) override;
  void wake() override { mailbox_.wake_agent(); }

  void module_unloading(device::Module& module) override {
    gpu_.addresses.remove(module.program());
  }
  void launch_started(device::Launch& launch) override;
  void copied(const device::Copy& copy, const device::Caller& caller, u64 stream) override;
  void filled(const device::Fill& fill, const device::Caller& caller, u64 stream) override;

  // The one thing that is done on the program's own threads.
  void call_failed(const device::FailedCall& /*call*/) override {
    if (mailbox_.stops_at_api_failures && mailbox_.is_traced()) raise(SIGTRAP);
  }

 private:
  // Why gdb is to think that the thread stopped.
  struct Cause {
    Signal signal = Signal::Trap;
    std::string field;
  };

  // A stop that gdb may not have heard of yet.
  struct Report {
    Cause cause;
    device::Launch* launch;
    debug::ThreadId focus;
  };

  Resume stopped(const debug::Stop& stop) override;
  void launch_began(device::Launch& launch) override;
  void launch_ended(device::Launch& launch) override;
  bool holds_caller(const device::Function& /*function*/) override { return true; }
  void poll() override;

  Cause cause_of(const debug::Stop& stop);
  void transferred(const device::Caller& caller, const std::string& what, std::string watch);
  void tell_of(std::string_view event, const device::Launch& launch);

  Resume stop_for(Cause cause);
  void post_report();
  Resume hold();
  Resume resume_for(const Action& order);
  std::optional<Letter> next_letter();
  void serve(const Letter& letter);
  void post(const Letter& letter);

  Mailbox& mailbox_;
  Gpu gpu_;
  Traps traps_{gpu_, mailbox_};
  Commands commands_{gpu_};
  Target target_{gpu_, traps_, commands_};

  bool is_attached_ = false;
  u32 wakeups_seen_ = 0;
  std::optional<Letter> waiting_;  // A question, for the running kernel to stop.
  u32 stops_ = 0;
  std::optional<Report> latest_;
  bool stops_at_next_launch_ = false;
  bool is_in_prologue_ = false;  // On the way from a launch to its first line.
  std::string last_launch_;
};

// ---- The mail ----

void Agent::post(const Letter& letter) {
  if (!mailbox_.to_proxy.post(letter)) {
    mailbox_.to_proxy.post({letter.kind, letter.number, R"({"error": "The answer is too long."})"});
  }
  mailbox_.ring();
}

std::optional<Letter> Agent::next_letter() {
  if (!is_attached_) return std::nullopt;
  return waiting_ ? std::exchange(waiting_, std::nullopt) : mailbox_.to_agent.take();
}

void Agent::serve(const Letter& letter) {
  if (letter.kind == Kind::Notice) target_.answer(letter.text);
  if (letter.kind != Kind::Question) return;
  if (letter.text == "D") is_attached_ = false;
  post({Kind::Answer, letter.number, is_attached_ ? target_.answer(letter.text) : ""});
}

// While the session is not stopped.
void Agent::poll() {
  while (auto letter = next_letter()) {
    if (letter->kind == Kind::Question && !gpu_.launches.empty() &&
        (letter->text == "D" || Target::needs_focus(letter->text))) {
      waiting_ = std::move(letter);
      return gpu_.session.interrupt();
    }
    if (letter->kind == Kind::Resume) resume_for(Action::parse(letter->text));
    serve(*letter);
  }
  if (!is_attached_ || !mailbox_.is_interrupted) return;
  if (!gpu_.launches.empty()) return gpu_.session.interrupt();
  stop_for({Signal::Interrupt});
}

// The proxy's letters wake this thread just as work does, so the count is read before the mail.
void Agent::sleep(std::optional<std::chrono::microseconds> limit) {
  if (!waiting_) mailbox_.sleep(wakeups_seen_, limit);
  wakeups_seen_ = mailbox_.wakeups;
  poll();
}

// Serves the proxy until gdb resumes the thread.
Resume Agent::hold() {
  while (is_attached_) {
    const u32 seen = mailbox_.wakeups;
    const std::optional<Letter> letter = next_letter();
    if (!letter) {
      mailbox_.sleep(seen, std::nullopt);
    } else if (letter->kind != Kind::Resume) {
      serve(*letter);
    } else if (letter->number != stops_) {
      post_report();
    } else {
      return resume_for(Action::parse(letter->text));
    }
  }
  return Resume::detach();
}

Resume Agent::resume_for(const Action& order) {
  if (mailbox_.is_interrupted) gpu_.session.interrupt();
  const bool steps = order.kind != Action::Kind::Continue;
  const auto focus = gpu_.focus();
  stops_at_next_launch_ = steps && !focus;
  if (!focus) return Resume::run();
  if (!steps) return mailbox_.follows_focus ? Resume::follow() : Resume::run();

  // A step round a polling loop may be many short ones, which the machine never sees as a stall.
  if (++commands_.news.steps % kStepsInATurn == 0) {
    focus->grid.pause();
    mailbox_.needs_host = true;
  }
  if (order.kind == Action::Kind::Step) return Resume::step();

  const u64 start = gpu_.addresses.address_of({debug::pc_of(*focus).code, 0});
  const auto index = [&](u64 address) {
    return static_cast<u32>((std::max(address, start) - start) / shadow::kInstructionBytes);
  };
  return Resume::step_range(*focus, index(order.begin), index(order.end));
}

// ---- Stops ----

Resume Agent::stop_for(Cause cause) {
  if (cause.signal == Signal::Interrupt) mailbox_.is_interrupted = false;
  const auto focus = gpu_.focus();
  latest_ = {std::move(cause), focus ? gpu_.session.launch() : nullptr,
             focus ? debug::id_of(*focus) : debug::ThreadId{}};
  ++stops_;
  post_report();
  return hold();
}

// If a host thread's stop came first, the user may have moved the focus since.
void Agent::post_report() {
  const auto& [cause, launch, focus] = *latest_;
  if (launch) {
    const machine::Launch& shape = launch->grid->launch();
    gpu_.session.set_focus(*launch, shape.grid.position(focus.block),
                           shape.block.position(focus.thread));
  }
  const shadow::HostRegisters registers = gpu_.registers();
  post({Kind::Stop, stops_, stop_at(cause.signal, cause.field, registers.rip, registers.rsp)});
}

Resume Agent::stopped(const debug::Stop& stop) {
  if (!is_attached_) return Resume::detach();
  for (const auto& [id, hits, first] : stop.passed) {
    const machine::Grid* grid = gpu_.session.grid();
    commands_.news.passed.push_back(
        {traps_.address_of(id), hits, grid ? thread_text(grid->launch(), first) : ""});
  }

  if (std::holds_alternative<debug::Launched>(stop.reason)) {
    const machine::Thread first = *gpu_.session.focus();
    const u32 body = gpu_.addresses.prologue_end(*debug::pc_of(first).code);
    is_in_prologue_ = true;
    if (body != 0) return Resume::step_range(first, 0, body);
  }

  // An interruption is for Ctrl-C, or for a question, or was overtaken by the end of its kernel.
  const bool is_interrupted = std::holds_alternative<debug::Interrupted>(stop.reason);
  if (is_interrupted && !waiting_ && !mailbox_.is_interrupted) return Resume::run();
  gpu_.is_stopped = true;
  Resume resume = is_interrupted && waiting_ ? hold() : stop_for(cause_of(stop));
  gpu_.is_stopped = false;
  is_in_prologue_ = false;
  return resume;
}

// gdb takes a trap that it did not ask for as a crash, so those stops have no signal.
Agent::Cause Agent::cause_of(const debug::Stop& stop) {
  std::vector<std::string>& news = commands_.news.lines;
  const debug::Stop::Reason& reason = stop.reason;
  if (std::holds_alternative<debug::HitBreakpoints>(reason)) return {Signal::Trap, "swbreak:;"};
  if (std::holds_alternative<debug::Stepped>(reason) && !is_in_prologue_) return {};
  if (std::holds_alternative<debug::Interrupted>(reason)) return {Signal::Interrupt};
  if (const auto* watched = std::get_if<debug::HitWatchpoints>(&reason)) {
    const debug::WatchHit& hit = watched->hits.front();
    return {Signal::Trap, traps_.cause_of(hit.watchpoint)};
  }
  if (const auto* fault = std::get_if<debug::Faulted>(&reason)) {
    commands_.exception = report::name_of(fault->finding->kind);
    news.push_back(fmt::format("CUDA Exception: {}: {}", commands_.exception,
                               report::printable(fault->finding->message)));
    return {signal_for(fault->finding->kind)};
  }
  if (const auto* gone = std::get_if<debug::FocusExited>(&reason)) {
    news.push_back(fmt::format("[CUDA {} has exited]",
                               thread_text(gpu_.session.grid()->launch(), gone->exited)));
  }
  if (std::holds_alternative<debug::KernelEnded>(reason)) {
    news.push_back(fmt::format("[CUDA kernel {} has finished]", last_launch_));
  }
  return {Signal::None};
}

// ---- The device's work ----

void Agent::launch_started(device::Launch& launch) {
  poll();
  launch.selected = launch.selected && is_attached_;
  if (!launch.selected) return;
  try {
    target_.add(launch.function.module.program());
  } catch (const std::exception& error) {
    say("gdb cannot stop in {}: {}", launch.function.name, error.what());
    launch.selected = false;
  }
  traps_.place_waiting_watchpoints();
  const bool stops = commands_.settings.break_on_launch != Scope::None || stops_at_next_launch_ ||
                     mailbox_.enters_kernel;
  gpu_.session.stop_at_launch(stops ? debug::StopAtLaunch::Next : debug::StopAtLaunch::Never);
}

void Agent::launch_began(device::Launch& launch) {
  gpu_.launches.push_back(&launch);
  mailbox_.in_kernel = true;
  tell_of("Launch", launch);
}

// Both the device and the session call this.
void Agent::launch_ended(device::Launch& launch) {
  if (std::erase(gpu_.launches, &launch) == 0) return;
  last_launch_ = launch_text(launch);
  if (is_attached_) mailbox_.in_kernel = !gpu_.launches.empty();
  tell_of("Termination", launch);
}

void Agent::tell_of(std::string_view event, const device::Launch& launch) {
  if (!is_attached_ || commands_.settings.kernel_events == Scope::None) return;
  post({Kind::Output, 0,
        fmt::format("[{} of CUDA Kernel {} ({}) on Device 0]\n", event,
                    kernel_number(launch.grid->launch()), launch_text(launch))});
}

void Agent::copied(const device::Copy& copy, const device::Caller& caller, u64 /*stream*/) {
  poll();
  traps_.place_waiting_watchpoints();
  std::string watch = traps_.cause_of(copy.to, copy.extent, true);
  transferred(caller,
              fmt::format("copied {} bytes from {:#x} to {:#x}", copy.extent.bytes(),
                          copy.from.address, copy.to.address),
              watch.empty() ? traps_.cause_of(copy.from, copy.extent, false) : std::move(watch));
}

void Agent::filled(const device::Fill& fill, const device::Caller& caller, u64 /*stream*/) {
  poll();
  traps_.place_waiting_watchpoints();
  transferred(caller,
              fmt::format("filled {} bytes at {:#x} with {:#04x}", fill.extent.bytes(),
                          fill.to.address, fill.value),
              traps_.cause_of(fill.to, fill.extent, true));
}

void Agent::transferred(const device::Caller& caller, const std::string& what, std::string watch) {
  if (!is_attached_) return;
  const bool stops = commands_.settings.break_on_launch == Scope::All;
  if (!stops && watch.empty()) {
    if (commands_.settings.kernel_events != Scope::All) return;
    return post({Kind::Output, 0, fmt::format("[{} {}]\n", caller.api, what)});
  }
  const std::vector<std::string> frames = host_frames(caller);
  const std::string line = fmt::format("[{} {}{}]", caller.api, what,
                                       frames.empty() ? "" : ", called from " + frames.front());
  commands_.news.lines.push_back(line);
  stop_for(stops ? Cause{Signal::None} : Cause{Signal::Trap, std::move(watch)});
  std::erase(commands_.news.lines, line);  // gdb passes over a write that changes nothing.
}

}  // namespace

void install_agent(device::Device& device) {
  // It lives as long as the device: to the very end of the process.
  if (Mailbox* mailbox = Mailbox::open()) new Agent(device, *mailbox);
}

}  // namespace margay::gdb
