#include "support/log.h"

#include <unistd.h>

#include <atomic>
#include <cerrno>
#include <cstdio>

#include "support/journal.h"

namespace margay {
namespace {

void flush_standard_output() {
  if (ftrylockfile(stdout) != 0) return;
  fflush_unlocked(stdout);
  funlockfile(stdout);
}

}  // namespace

void write_all(int fd, std::string_view text) {
  const int saved_errno = errno;
  while (!text.empty()) {
    const ssize_t written = write(fd, text.data(), text.size());
    if (written < 0 && errno == EINTR) continue;
    if (written <= 0) break;
    text.remove_prefix(written);
  }
  errno = saved_errno;
}

void say_text(std::string_view message) {
  const int saved_errno = errno;
  dprintf(STDERR_FILENO, "margay: %.*s\n", static_cast<int>(message.size()), message.data());
  errno = saved_errno;
}

void end_process(int status) {
  flush_standard_output();
  _exit(status);
}

void give_up(std::string_view message) {
  static std::atomic_flag giving_up;
  if (giving_up.test_and_set()) {
    while (true) pause();
  }
  flush_standard_output();
  say_text(message);
  journal::note_gave_up();
  _exit(kExitCannotGoOn);
}

}  // namespace margay
