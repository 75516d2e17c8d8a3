#include "gdb/mailbox.h"

#include <fcntl.h>
#include <linux/futex.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <algorithm>
#include <climits>
#include <csignal>
#include <cstring>
#include <fstream>

#include "support/error.h"

namespace margay::gdb {
namespace {

constexpr const char* kVariable = "MARGAY_GDB_MAILBOX";

Mailbox* map(int fd) {
  void* memory = mmap(nullptr, sizeof(Mailbox), PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);
  return memory == MAP_FAILED ? nullptr : static_cast<Mailbox*>(memory);
}

pid_t tracer() {
  std::ifstream status("/proc/self/status");
  std::string word;
  while (status >> word && word != "TracerPid:") {
  }
  pid_t pid = 0;
  status >> pid;
  return pid;
}

}  // namespace

bool Tray::post(const Letter& letter) {
  const Header header{letter.kind, letter.number, letter.text.size()};
  const u64 start = posted_;
  const u64 end = start + sizeof header + header.size;
  if (end - taken_ > ring_.size()) return false;
  copy_in(start, &header, sizeof header);
  copy_in(start + sizeof header, letter.text.data(), header.size);
  posted_ = end;
  return true;
}

std::optional<Letter> Tray::take() {
  const u64 start = taken_;
  if (start == posted_) return std::nullopt;
  Header header{};
  copy_out(start, &header, sizeof header);
  Letter letter{header.kind, header.number,
                std::string(std::min<u64>(header.size, ring_.size()), '\0')};
  copy_out(start + sizeof header, letter.text.data(), letter.text.size());
  taken_ = start + sizeof header + header.size;
  return letter;
}

void Tray::copy_in(u64 position, const void* from, size_t size) {
  const size_t offset = position % ring_.size();
  const size_t first = std::min(size, ring_.size() - offset);
  std::memcpy(&ring_[offset], from, first);
  std::memcpy(ring_.data(), static_cast<const char*>(from) + first, size - first);
}

void Tray::copy_out(u64 position, void* to, size_t size) const {
  const size_t offset = position % ring_.size();
  const size_t first = std::min(size, ring_.size() - offset);
  std::memcpy(to, &ring_[offset], first);
  std::memcpy(static_cast<char*>(to) + first, ring_.data(), size - first);
}

std::pair<Mailbox&, std::string> Mailbox::create() {
  const int fd = memfd_create("margay-mailbox", MFD_CLOEXEC);
  Mailbox* mailbox = fd >= 0 && ftruncate(fd, sizeof(Mailbox)) == 0 ? map(fd) : nullptr;
  if (!mailbox) throw Error("cannot share memory with the program: {}", std::strerror(errno));
  return {*mailbox, fmt::format("{}=/proc/{}/fd/{}", kVariable, getpid(), fd)};
}

Mailbox* Mailbox::open() {
  const char* path = std::getenv(kVariable);
  const int fd = path ? ::open(path, O_RDWR | O_CLOEXEC) : -1;
  if (fd < 0) return nullptr;
  Mailbox* mailbox = lseek(fd, 0, SEEK_END) == sizeof(Mailbox) ? map(fd) : nullptr;
  close(fd);
  return mailbox;
}

bool Mailbox::is_traced() const { return tracer() == gdbserver; }

bool Mailbox::claim() {
  pid_t nobody = 0;
  if (!is_traced() || !agent_process.compare_exchange_strong(nobody, getpid())) {
    return false;
  }
  agent_thread = gettid();
  return true;
}

void Mailbox::ring() const { tgkill(agent_process, agent_thread, SIGTRAP); }

void Mailbox::wake_agent() {
  ++wakeups;
  syscall(SYS_futex, &wakeups, FUTEX_WAKE, INT_MAX);
}

void Mailbox::sleep(u32 seen, std::optional<std::chrono::microseconds> limit) {
  const s64 microseconds = limit ? limit->count() : 0;
  const timespec timeout{microseconds / 1'000'000, microseconds % 1'000'000 * 1000};
  syscall(SYS_futex, &wakeups, FUTEX_WAIT, seen, limit ? &timeout : nullptr);
}

}  // namespace margay::gdb
