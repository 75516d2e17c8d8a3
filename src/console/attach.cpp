#include "console/attach.h"

#include <unistd.h>

#include <csignal>

#include "console/console.h"
#include "console/terminal.h"

// What is made here lasts as long as the process, as the device's hooks must.
namespace margay::console {
namespace {

// ---- margay debug ----

Console* interruptible = nullptr;
struct sigaction programs_action{};

void on_interrupt(int signal, siginfo_t* info, void* context) {
  if (interruptible->interrupt()) return;
  if (programs_action.sa_handler == SIG_IGN) return;
  if (programs_action.sa_handler == SIG_DFL) {
    sigaction(signal, &programs_action, nullptr);
    raise(signal);
  } else if ((programs_action.sa_flags & SA_SIGINFO) != 0) {
    programs_action.sa_sigaction(signal, info, context);
  } else {
    programs_action.sa_handler(signal);
  }
}

void catch_interrupts(Console& console) {
  interruptible = &console;
  struct sigaction action{};
  action.sa_sigaction = on_interrupt;
  action.sa_flags = SA_SIGINFO | SA_RESTART;
  sigaction(SIGINT, &action, &programs_action);
}

void attach_from_the_start(device::Device& device) {
  const std::optional<int> terminal = open_terminal();
  auto* console = new Console(device, terminal, STDOUT_FILENO);
  console->session().stop_at_launch(device.options().always_attach ? debug::StopAtLaunch::Always
                                                                   : debug::StopAtLaunch::Next);
  device.set_supervisor(console->session());
  if (terminal) catch_interrupts(*console);
}

// ---- margay run ----

// Costs a run nothing until a kernel fails. Standard output stays the program's alone.
class FaultCatcher final : public device::Listener {
 public:
  explicit FaultCatcher(device::Device& device) : device_(device) {}

  void launch_failed(device::Launch& launch) override {
    if (!launch.selected || !launch.finding) return;
    if (!console_) {
      const std::optional<int> terminal = open_terminal();
      if (!terminal) return;
      console_.emplace(device_, terminal, *terminal);
      say("attaching the console; 'continue' lets the program go on (--no-attach turns this off)");
    }
    debug::Session& session = console_->session();
    session.launch_started(launch);
    session.faulted(launch, *launch.finding);
    session.launch_ended(launch);
  }

 private:
  device::Device& device_;
  std::optional<Console> console_;
};

}  // namespace

void attach(device::Device& device) {
  const Options& options = device.options();
  if (options.command == Command::Debug) {
    attach_from_the_start(device);
  } else if (options.command == Command::Run && options.attach_on_fault && isatty(STDERR_FILENO)) {
    device.add_listener(*new FaultCatcher(device));
  }
}

}  // namespace margay::console
