#include "sass/tool.h"

#include <fcntl.h>
#include <sched.h>
#include <spawn.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cerrno>
#include <csignal>
#include <cstring>

#include "support/error.h"
#include "support/integers.h"
#include "support/log.h"
#include "support/tools.h"

namespace margay::sass {
namespace {

constexpr size_t kStackBytes = 256 << 10;

// Unlike a pipe, it needs no reader while the tool runs.
class MemoryFile {
 public:
  MemoryFile() {
    // The program may have closed its standard streams, whose numbers the tool needs.
    const int first = memfd_create("margay", MFD_CLOEXEC);
    fd_ = fcntl(first, F_DUPFD_CLOEXEC, STDERR_FILENO + 1);
    if (fd_ < 0) throw Error("cannot make a temporary file: {}", std::strerror(errno));
    close(first);
  }
  ~MemoryFile() { close(fd_); }
  MemoryFile(const MemoryFile&) = delete;
  MemoryFile& operator=(const MemoryFile&) = delete;

  int fd() const { return fd_; }

  std::string contents() const {
    std::string text(lseek(fd_, 0, SEEK_END), '\0');
    text.resize(std::max<ssize_t>(pread(fd_, text.data(), text.size(), 0), 0));
    return text;
  }

 private:
  int fd_;
};

// Without the variables that would load margay into the tool.
std::vector<char*> clean_environment() {
  std::vector<char*> entries;
  for (char** entry = environ; entry && *entry; ++entry) {
    const std::string_view text = *entry;
    if (text.starts_with("LD_PRELOAD=") || text.starts_with("LD_AUDIT=")) continue;
    entries.push_back(*entry);
  }
  entries.push_back(nullptr);
  return entries;
}

class Job {
 public:
  Job(std::vector<std::string>& command, const MemoryFile (&streams)[3]) {
    for (std::string& word : command) arguments_.push_back(word.data());
    arguments_.push_back(nullptr);
    posix_spawn_file_actions_init(&files_);
    for (int fd = 0; fd < 3; ++fd) posix_spawn_file_actions_adddup2(&files_, streams[fd].fd(), fd);

    // In a process group of its own, a Ctrl-C meant for the debugger does not reach it.
    sigset_t none;
    sigemptyset(&none);
    posix_spawnattr_init(&attributes_);
    posix_spawnattr_setsigmask(&attributes_, &none);
    posix_spawnattr_setflags(&attributes_, POSIX_SPAWN_SETPGROUP | POSIX_SPAWN_SETSIGMASK);
  }
  ~Job() {
    posix_spawn_file_actions_destroy(&files_);
    posix_spawnattr_destroy(&attributes_);
  }
  Job(const Job&) = delete;
  Job& operator=(const Job&) = delete;

  // Returns the wait status. exec always makes a child signal its parent, so the tool's parent is
  // a go-between that never calls it, and which wait() and gdb do not see.
  int run() {
    std::vector<u128> stack(kStackBytes / sizeof(u128));
    sigset_t all;
    sigset_t before;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &before);
    const pid_t go_between = clone(spawn_and_wait, stack.data() + stack.size(),
                                   CLONE_VM | CLONE_VFORK | CLONE_UNTRACED, this);
    if (go_between < 0) {
      error_ = errno;
    } else {
      waitpid(go_between, nullptr, __WCLONE);
    }
    pthread_sigmask(SIG_SETMASK, &before, nullptr);
    if (error_ != 0) throw Error("cannot run {}: {}", arguments_[0], std::strerror(error_));
    return status_;
  }

 private:
  static int spawn_and_wait(void* self) {
    Job& job = *static_cast<Job*>(self);
    signal(SIGCHLD, SIG_DFL);
    pid_t tool = 0;
    job.error_ = posix_spawn(&tool, job.arguments_[0], &job.files_, &job.attributes_,
                             job.arguments_.data(), job.environment_.data());
    if (job.error_ == 0) waitpid(tool, &job.status_, 0);
    return 0;
  }

  std::vector<char*> arguments_;
  std::vector<char*> environment_ = clean_environment();
  posix_spawn_file_actions_t files_{};
  posix_spawnattr_t attributes_{};
  int error_ = 0;
  int status_ = SIGKILL;
};

}  // namespace

std::optional<Tool> Tool::find(std::string_view name) {
  const std::optional<std::string> path = find_tool(name);
  struct stat file{};
  if (!path || stat(path->c_str(), &file) != 0) return std::nullopt;
  Tool tool;
  tool.path_ = *path;
  tool.identity_ = fmt::format("{} {} {} {}.{}", name, file.st_ino, file.st_size,
                               file.st_mtim.tv_sec, file.st_mtim.tv_nsec);
  try {
    tool.cache_.emplace("sass");
  } catch (const Error&) {
    tool.cache_.reset();
  }
  return tool;
}

std::string Tool::run(std::vector<std::string> arguments, std::string_view input) const {
  const MemoryFile streams[3];
  write_all(streams[STDIN_FILENO].fd(), input);
  arguments.insert(arguments.begin(), path_);
  const int status = Job(arguments, streams).run();
  if (status == 0) return streams[STDOUT_FILENO].contents();
  if (WIFSIGNALED(status)) throw Error("{} failed: {}", path_, strsignal(WTERMSIG(status)));
  const std::string complaint = streams[STDERR_FILENO].contents();
  throw Error("{} failed with status {}: {}", path_, WEXITSTATUS(status),
              complaint.substr(0, complaint.find('\n')));
}

std::string Tool::key_of(Inputs inputs) const {
  std::vector<std::string_view> parts(inputs);
  parts.push_back(identity_);
  return cache_key(parts);
}

std::optional<std::string> Tool::recall(Inputs inputs) const {
  const std::optional<Cache::Entry> entry = cache_ ? cache_->find(key_of(inputs)) : std::nullopt;
  if (!entry) return std::nullopt;
  return std::string(entry->contents.begin(), entry->contents.end());
}

void Tool::remember(Inputs inputs, std::string_view output) const {
  if (!cache_) return;
  try {
    cache_->store(key_of(inputs), {reinterpret_cast<const u8*>(output.data()), output.size()});
  } catch (const Error&) {
    return;  // A full disk costs only time.
  }
}

std::string Tool::run_once(std::vector<std::string> arguments, std::string_view input) const {
  std::string command;
  for (const std::string& argument : arguments) command += argument + '\0';
  std::optional<std::string> output = recall({command, input});
  if (!output) remember({command, input}, output.emplace(run(std::move(arguments), input)));
  return std::move(*output);
}

}  // namespace margay::sass
