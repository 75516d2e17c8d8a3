#include "device/stall.h"

#include <sys/syscall.h>
#include <xxhash.h>

#include <array>
#include <filesystem>
#include <fstream>
#include <span>
#include <string>

namespace margay::device {
namespace {

// A warp stalls at any point of its loop, so it takes several stalls to see them all.
constexpr size_t kStatesKeptPerWarp = 64;

template <class Range>
u64 hash(const Range& range, u64 seed) {
  const auto bytes = std::as_bytes(std::span(range));
  return XXH3_64bits_withSeed(bytes.data(), bytes.size(), seed);
}

u64 hash_warp(const machine::Warp& warp, u64 seed) {
  u64 paths = 0;  // A sum, since their order means nothing.
  for (const machine::Path& path : warp.paths) {
    paths += hash(std::array{path.lanes, path.frame, path.instruction, warp.index}, seed);
  }
  return hash(warp.local, hash(warp.registers, paths));
}

bool waits_without_limit(const std::filesystem::path& task) {
  std::ifstream call(task / "syscall");
  long number = 0;
  std::string word, operation, value, timeout;
  call >> number >> word >> operation >> value >> timeout;
  return number == SYS_futex && timeout == "0x0";
}

struct TaskStatus {
  std::string name;
  std::string state;
  u64 switches = 0;
};

TaskStatus status_of(const std::filesystem::path& task) {
  std::ifstream file(task / "status");
  TaskStatus status;
  for (std::string word; file >> word;) {
    if (word == "Name:") file >> status.name;
    if (word == "State:") file >> status.state;
    if (word == "voluntary_ctxt_switches:") file >> status.switches;
  }
  return status;
}

}  // namespace

bool StallWatch::only_repeats(const machine::Grid& grid) {
  bool repeats = true;
  size_t warps = 0;
  for (const machine::Block* block : grid.resident_blocks()) {
    const u64 seed = hash(block->shared, block->index);
    for (const machine::Warp& warp : block->warps) {
      if (seen_.insert(hash_warp(warp, seed)).second) repeats = false;
    }
    warps += block->warps.size();
  }
  if (seen_.size() > warps * kStatesKeptPerWarp) seen_.clear();
  return repeats;
}

std::optional<u64> program_standstill() {
  std::error_code error;
  u64 switches = 0;
  for (const auto& task : std::filesystem::directory_iterator("/proc/self/task", error)) {
    const TaskStatus status = status_of(task);
    if (status.name.starts_with("margay-")) continue;
    // One that a debugger has stopped may have been woken since.
    if (status.state != "S" || !waits_without_limit(task)) return std::nullopt;
    switches += status.switches;
  }
  return error ? std::nullopt : std::optional(switches);
}

}  // namespace margay::device
