#include "gdb/proxy/server.h"

#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <cstring>

#include "gdb/proxy/start_script.h"
#include "gdb/remote/text.h"
#include "support/error.h"
#include "support/log.h"

namespace margay::gdb {

Server::Server(const std::string& path, std::string_view wrapper)
    : log_(memfd_create("gdbserver-log", MFD_CLOEXEC)),
      socket_(start(path, wrapper)),
      link_(socket_, socket_) {
  try {
    if (exchange("QStartNoAckMode") == kOk) link_.stop_acknowledging();
  } catch (const Link::Closed&) {
    throw Error("{} would not start\n{}", path, take_log());
  }
}

int Server::start(const std::string& path, std::string_view wrapper) {
  const pid_t parent = getpid();
  int ends[2];
  pid_ = socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) == 0 ? fork() : -1;
  if (pid_ < 0) throw Error("cannot start {}: {}", path, std::strerror(errno));
  if (pid_ > 0) {
    close(ends[1]);
    return ends[0];
  }

  prctl(PR_SET_PDEATHSIG, SIGKILL);
  if (getppid() != parent) _exit(kExitCannotGoOn);
  dup2(ends[1], STDIN_FILENO);
  dup2(ends[1], STDOUT_FILENO);
  dup2(log_, STDERR_FILENO);
  std::signal(SIGPIPE, SIG_DFL);
  setenv("SHELL", kShell, 1);
  execl(path.c_str(), "gdbserver", "--multi", "--once", "--wrapper", std::string(wrapper).c_str(),
        "--", "stdio", nullptr);
  say("{}", std::strerror(errno));
  _exit(kExitCannotGoOn);
}

// While the program runs, gdbserver takes no notice of its connection closing.
Server::~Server() {
  kill(pid_, SIGKILL);
  waitpid(pid_, nullptr, 0);
}

std::string Server::exchange(std::string_view packet) {
  link_.send(packet);
  return link_.receive();
}

std::string Server::forward(std::string_view packet) {
  if (!std::exchange(has_selection_, true)) exchange("Hg" + selected_.text());
  return exchange(packet);
}

void Server::select(Ptid thread) {
  selected_ = thread;
  has_selection_ = true;
}

std::string Server::take_log() {
  std::string text(lseek(log_, 0, SEEK_END) - log_taken_, '\0');
  text.resize(std::max<ssize_t>(0, pread(log_, text.data(), text.size(), log_taken_)));
  log_taken_ += text.size();
  return text;
}

}  // namespace margay::gdb
