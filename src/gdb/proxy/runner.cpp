#include "gdb/proxy/runner.h"

#include <fmt/core.h>
#include <poll.h>

#include <algorithm>

#include "gdb/remote/text.h"

namespace margay::gdb {
namespace {

// Host threads stand still during a device step, unless it takes this long: it may need them.
constexpr int kHostsWaitMs = 250;

constexpr size_t kOutputBytes = 1024;  // In one packet.

bool is_plain_continue(const Action& action) {
  return action.kind == Action::Kind::Continue && action.signal == Signal::None;
}

}  // namespace

std::string Runner::resume(std::vector<Action> actions) {
  if (const auto exit = gpu_.take_exit()) return report(*exit);

  const std::optional<Action> order = take_gpu_order(actions);
  if (order && actions.size() == 1) {
    if (auto stop = pretend_to_step(*order)) return *std::move(stop);
  }
  lifted_breakpoint_.reset();
  if (order) gpu_.resume(*order);

  const Mailbox& mailbox = gpu_.mailbox();
  bool hosts_wait = order && mailbox.in_kernel && !mailbox.needs_host &&
                    (order->kind != Action::Kind::Continue || mailbox.follows_focus) &&
                    std::ranges::all_of(actions, is_plain_continue);
  for (;;) {
    server_.link().send(to_vcont(hosts_wait ? std::vector{actions.front()} : actions));
    for (Action& action : actions) action.signal = Signal::None;

    const auto runs_gpu = [&](const Action& action) { return action.threads.thread == Ptid::kAll; };
    const auto stop = wait(order || std::ranges::any_of(actions, runs_gpu), hosts_wait);
    const auto gpu_stop = stop ? std::nullopt : gpu_.take_stop();
    print(gpu_.take_output());
    if (stop) return report(*stop);
    if (const auto exit = gpu_.take_exit()) return report(*exit);
    if (!gpu_stop) continue;

    std::string reply = report(*gpu_stop);
    is_agent_exposed_ = false;
    return reply;
  }
}

// What gdb asks of the GPU thread is for the focus. The agent itself always just runs.
std::optional<Action> Runner::take_gpu_order(std::vector<Action>& actions) const {
  const std::optional<Ptid> gpu = gpu_.id();
  const auto found = std::ranges::find_if(
      actions, [&](const Action& action) { return gpu && action.threads.covers(*gpu); });
  if (found == actions.end()) return std::nullopt;

  Action order = *found;
  const Signal signal = std::exchange(order.signal, Signal::None);
  std::erase_if(actions, [&](const Action& action) { return action.threads == gpu; });
  actions.insert(actions.begin(),
                 {.threads = *gpu, .signal = is_agent_exposed_ ? signal : Signal::None});
  return order;
}

// To continue from a breakpoint, gdb lifts it, steps once and puts it back. A real step would
// carry other lanes past it unseen, and at a barrier other warps. The session needs no such step,
// so gdb is shown a pc inside the instruction, with nothing having run.
std::optional<std::string> Runner::pretend_to_step(const Action& order) {
  const std::optional<u64> lifted = std::exchange(lifted_breakpoint_, std::nullopt);
  if (!lifted || order.kind == Action::Kind::Continue || gpu_.mailbox().follows_focus) {
    return std::nullopt;
  }
  const std::string registers = gpu_.ask("g").value_or("");
  const auto word = [&](u32 number) { return word_from_hex(registers.substr(number * 16, 16)); };
  if (registers.empty() || word(kRip) != *lifted) return std::nullopt;
  server_.select(*gpu_.id());
  return fmt::format("{}thread:{};", stop_at(Signal::Trap, "", *lifted + 1, word(kRsp)),
                     gpu_.id()->text());
}

// Nothing if the stop was only the agent's.
std::optional<StopReply> Runner::wait(bool gpu_runs, bool& hosts_wait) {
  Link& server = server_.link();
  for (;;) {
    if (gdb_.take_buffered() == Link::kInterrupt) is_interrupted_ = true;
    if (std::exchange(is_interrupted_, false)) interrupt(gpu_runs, hosts_wait);

    if (auto packet = server.take_buffered()) {
      const StopReply stop(*std::move(packet));
      return gpu_.absorbs(stop) ? std::nullopt : std::optional(stop);
    }

    pollfd inputs[] = {{gdb_.input(), POLLIN}, {server.input(), POLLIN}};
    if (poll(inputs, std::size(inputs), hosts_wait ? kHostsWaitMs : -1) == 0) {
      hosts_wait = false;
      gpu_.nudge();
    }
    if (inputs[0].revents != 0) gdb_.read_more();
    if (inputs[1].revents != 0) server.read_more();
  }
}

// In a kernel it is the kernel that the user wants to see. A second Ctrl-C stops the host.
void Runner::interrupt(bool gpu_runs, bool& hosts_wait) {
  if (gpu_runs && gpu_.interrupt()) return;
  server_.link().send_interrupt();
  if (std::exchange(hosts_wait, false)) gpu_.nudge();
}

std::string Runner::report(const StopReply& stop) {
  last_stop_ = stop;
  if (stop.is_exit() && gpu_.id()) {
    const std::string process = fmt::format(";process:{:x}", gpu_.id()->process);
    if (stop.text().ends_with(process)) gpu_.reset();
  }
  if (!stop.is_in_thread()) return stop.text();

  const Ptid thread = stop.thread();
  if (stop.field("exec") && (!gpu_.id() || gpu_.id()->process == thread.process)) gpu_.reset();
  is_agent_exposed_ = thread == gpu_.id();
  server_.select(thread);
  objects_.forget_places(thread.process);

  const u64 rip = stop.register_value(kRip);
  if (guard_ && guard_->return_address == rip && !gpu_.has_host_breakpoint(rip)) {
    return fmt::format("T00thread:{};", thread.text());
  }
  return stop.text();
}

void Runner::note_user_stop() {
  is_interrupted_ = false;
  gpu_.mailbox().end_command();
}

void Runner::note_device_breakpoint(const TrapPacket& trap) {
  if (!trap.inserts) lifted_breakpoint_ = trap.address;
}

void Runner::note_stub_breakpoint(const TrapPacket& trap, const shadow::Stub& stub) {
  if (trap.inserts) {
    if (guard_ || !stub.is_entry || last_stop_.register_value(kRip) != stub.begin) return;
    const std::string top = fmt::format("m{:x},8", last_stop_.register_value(kRsp));
    guard_ = {trap.address, word_from_hex(server_.forward(top))};
    gpu_.mailbox().enters_kernel = true;
  } else if (!guard_ || guard_->in_stub != trap.address) {
    return;
  }
  if (!gpu_.has_host_breakpoint(guard_->return_address)) {
    server_.forward(fmt::format("{}0,{:x},1", trap.inserts ? 'Z' : 'z', guard_->return_address));
  }
  if (!trap.inserts) guard_.reset();
}

void Runner::print(std::string_view text) const {
  for (size_t sent = 0; sent < text.size(); sent += kOutputBytes) {
    gdb_.send('O' + to_hex(text.substr(sent, kOutputBytes)));
  }
}

}  // namespace margay::gdb
