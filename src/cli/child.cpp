#include "cli/child.h"

#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cerrno>
#include <csignal>
#include <cstdlib>
#include <cstring>
#include <vector>

#include "support/error.h"
#include "support/log.h"

namespace margay::cli {
namespace {

[[noreturn]] void execute(const std::string& path, std::span<const std::string> arguments,
                          std::span<const std::string> environment) {
  for (const std::string& entry : environment) putenv(const_cast<char*>(entry.c_str()));
  std::vector<char*> argv;
  for (const std::string& argument : arguments) argv.push_back(const_cast<char*>(argument.c_str()));
  argv.push_back(nullptr);
  execv(path.c_str(), argv.data());
  give_up(fmt::format("cannot run {}: {}", path, std::strerror(errno)));
}

// Has the signal's default effect on margay, whatever it inherited.
void suffer(int signal) {
  sigset_t only;
  sigemptyset(&only);
  sigaddset(&only, signal);
  std::signal(signal, SIG_DFL);
  raise(signal);
  sigprocmask(SIG_UNBLOCK, &only, nullptr);
  sigprocmask(SIG_BLOCK, &only, nullptr);
}

// A terminal signals its whole foreground group, except that a hang-up goes to the session leader.
bool child_got_it_too(const siginfo_t& info, pid_t child) {
  if (info.si_code != SI_KERNEL) return info.si_pid == child;
  const int signal = info.si_signo;
  if (signal == SIGHUP || signal == SIGCONT) return getsid(0) != getpid();
  return signal == SIGINT || signal == SIGQUIT || signal == SIGTSTP || signal == SIGTTIN ||
         signal == SIGTTOU || signal == SIGWINCH;
}

int wait_for(pid_t child, const sigset_t& signals) {
  bool asked_to_stop = false;
  while (true) {
    siginfo_t info{};
    const int signal = sigwaitinfo(&signals, &info);
    if (signal < 0) continue;
    if (signal != SIGCHLD) {
      if (signal == SIGTSTP || signal == SIGCONT) asked_to_stop = signal == SIGTSTP;
      if (!child_got_it_too(info, child)) kill(child, signal);
      continue;
    }
    int status = 0;
    if (waitpid(child, &status, WNOHANG | WUNTRACED) != child) continue;
    if (!WIFSTOPPED(status)) return status;
    // Whoever stops the child alone will also continue it alone, and would leave margay stopped.
    if (asked_to_stop || WSTOPSIG(status) != SIGSTOP) suffer(WSTOPSIG(status));
  }
}

}  // namespace

EndedChild run_child(const std::string& path, std::span<const std::string> arguments,
                     std::span<const std::string> environment) {
  sigset_t all;
  sigset_t inherited_mask;
  sigfillset(&all);
  sigprocmask(SIG_BLOCK, &all, &inherited_mask);
  const auto inherited_on_child = std::signal(SIGCHLD, SIG_DFL);

  const pid_t parent = getpid();
  const pid_t child = fork();
  if (child < 0) throw Error("cannot start {}: {}", path, std::strerror(errno));
  if (child == 0) {
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    if (getppid() != parent) _exit(kExitCannotGoOn);
    std::signal(SIGCHLD, inherited_on_child);
    sigprocmask(SIG_SETMASK, &inherited_mask, nullptr);
    execute(path, arguments, environment);
  }
  return {child, wait_for(child, all)};
}

void die_by_signal(int signal) {
  prctl(PR_SET_DUMPABLE, 0);  // A core file of margay's would replace the program's.
  suffer(signal);
  _exit(128 + signal);
}

}  // namespace margay::cli
