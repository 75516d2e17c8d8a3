#pragma once

#include <mutex>
#include <optional>
#include <string>
#include <utility>

#include "machine/heap.h"
#include "machine/memory.h"
#include "machine/workers.h"

namespace margay::machine {

// What kernels have printed and the host has not yet collected.
class PrintBuffer {
 public:
  void append(std::string_view text) {
    const std::scoped_lock lock(mutex_);
    text_ += text;
  }
  std::string take() {
    const std::scoped_lock lock(mutex_);
    return std::exchange(text_, {});
  }

 private:
  std::mutex mutex_;
  std::string text_;
};

struct Settings {
  u32 threads = 1;          // With one, a run repeats exactly.
  std::optional<u64> seed;  // Shuffles blocks and warps, and implies one thread.
  u32 sm_count = 132;
  u32 warps_per_sm = 64;
  u64 stack_limit = 1024;  // cudaLimitStackSize.
};

// What outlives a launch. One grid advances at a time.
struct Machine {
  Settings settings;
  Memory memory;
  Heap heap{memory};
  PrintBuffer output;
  Workers workers;
  u64 clock = 0;  // How long earlier grids took, in instructions.
};

}  // namespace margay::machine
