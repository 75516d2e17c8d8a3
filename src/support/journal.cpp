#include "support/journal.h"

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cstdlib>
#include <cstring>
#include <unordered_map>

#include "support/error.h"

namespace margay::journal {
namespace {

constexpr const char* kVariable = "MARGAY_RUN_JOURNAL";
constexpr u64 kCapacity = u64{64} << 20;  // Only the pages that are touched cost anything.

enum class Kind : u32 { Unfinished, Stats, Finding };

// A finding's text follows its record.
struct Record {
  u32 text_size;
  pid_t pid;
  std::atomic<Kind> kind;  // Set last, so that a process killed midway leaves no half record.
  std::atomic<u64> count;
  LiveStats stats;

  static u64 footprint(u64 text_size) { return align_up(sizeof(Record) + text_size, 8); }
  char* text() { return reinterpret_cast<char*>(this + 1); }
};

// All zeros is the empty journal.
struct Journal {
  std::atomic<u64> used;
  std::atomic<bool> found_error;
  std::atomic<bool> gave_up;
  std::atomic<bool> overflowed;

  Record* at(u64 offset) {
    return reinterpret_cast<Record*>(reinterpret_cast<u8*>(this + 1) + offset);
  }
};
constexpr u64 kFileSize = sizeof(Journal) + kCapacity;

Journal* map(int fd) {
  void* memory = mmap(nullptr, kFileSize, PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);
  return memory == MAP_FAILED ? nullptr : static_cast<Journal*>(memory);
}

// The journal is found through the launcher's /proc entry, as a descriptor would not survive the
// many programs that close them all. The seals tell it from a file of a recycled process id.
constexpr int kSeals = F_SEAL_SHRINK | F_SEAL_GROW | F_SEAL_SEAL;

Journal* join() {
  const char* path = std::getenv(kVariable);
  const int fd = path ? open(path, O_RDWR | O_CLOEXEC | O_NOCTTY | O_NONBLOCK) : -1;
  if (fd < 0) return nullptr;
  struct stat status{};
  const bool genuine =
      fcntl(fd, F_GET_SEALS) == kSeals && fstat(fd, &status) == 0 && status.st_size == kFileSize;
  Journal* journal = genuine ? map(fd) : nullptr;
  close(fd);
  return journal;
}

Journal* joined() {
  static Journal* const journal = join();
  return journal;
}

Journal* created = nullptr;

Record& append(Kind kind, std::string_view text) {
  static Record unread;
  Journal* journal = joined();
  if (!journal) return unread;
  const u64 footprint = Record::footprint(text.size());
  const u64 offset = journal->used.fetch_add(footprint);
  if (offset + footprint > kCapacity) {
    journal->overflowed = true;
    return unread;
  }
  Record& record = *journal->at(offset);
  record.text_size = text.size();
  record.pid = getpid();
  record.count = 1;
  std::ranges::copy(text, record.text());
  record.kind = kind;
  return record;
}

void add(Stats& total, const LiveStats& more) {
  total.launches += more.launches;
  total.ptx_launches += more.ptx_launches;
  total.sass_launches += more.sass_launches;
  total.warp_instructions += more.warp_instructions;
  total.thread_instructions += more.thread_instructions;
  total.kernel_nanoseconds += more.kernel_nanoseconds;
}

}  // namespace

LiveStats& stats() {
  // Threads that race here get a record each, which read() adds up.
  static std::atomic<Record*> current;
  Record* record = current;
  if (!record || record->pid != getpid()) current = record = &append(Kind::Stats, {});
  return record->stats;
}

std::atomic<u64>& add_finding(std::string_view text, bool is_error) {
  if (is_error && joined()) joined()->found_error = true;
  return append(Kind::Finding, text).count;
}

void note_gave_up() {
  if (joined()) joined()->gave_up = true;
}

std::string create() {
  const int fd = memfd_create("margay-journal", MFD_CLOEXEC | MFD_ALLOW_SEALING);
  if (fd >= 0 && ftruncate(fd, kFileSize) == 0 && fcntl(fd, F_ADD_SEALS, kSeals) == 0) {
    created = map(fd);
  }
  if (!created) throw Error("cannot share memory with the program: {}", std::strerror(errno));
  return fmt::format("{}=/proc/{}/fd/{}", kVariable, getpid(), fd);
}

Contents read() {
  Contents contents{.found_error = created->found_error,
                    .gave_up = created->gave_up,
                    .overflowed = created->overflowed};
  std::unordered_map<pid_t, size_t> index_of;
  const u64 end = std::min<u64>(created->used, kCapacity);
  for (u64 offset = 0; offset + sizeof(Record) <= end;) {
    Record& record = *created->at(offset);
    const Kind kind = record.kind;
    const u32 text_size = record.text_size;
    offset += Record::footprint(text_size);
    if (offset > end) break;
    if (kind == Kind::Unfinished) continue;

    const auto [entry, is_new] = index_of.try_emplace(record.pid, contents.processes.size());
    if (is_new) contents.processes.push_back({.pid = record.pid});
    Process& process = contents.processes[entry->second];
    add(process.stats, record.stats);
    if (kind == Kind::Finding) {
      process.findings.push_back({std::string(record.text(), text_size), record.count});
    }
  }
  return contents;
}

}  // namespace margay::journal
