#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <string_view>
#include <variant>
#include <vector>

#include "device/module.h"
#include "machine/grid.h"
#include "report/finding.h"
#include "support/host_trace.h"

// What streams and graphs hold. All of it is validated before it gets there.
namespace margay::device {

// The API call that asked for something.
struct Caller {
  std::string_view api;  // "cudaMemcpy"
  HostTrace trace;
};

struct KernelCall {
  std::shared_ptr<Module> module;
  const Function* function = nullptr;  // Good while the module stays loaded.
  machine::Launch launch;              // Its id and workspace are given as it starts.
  bool cooperative = false;
};

// Rows of bytes, stacked in slices.
struct Extent {
  u64 width = 0;
  u64 height = 1;
  u64 depth = 1;

  u64 bytes() const { return width * height * depth; }
};

// Where an extent lies, in device or host memory.
struct Region {
  u64 address = 0;
  u64 row_pitch = 0;
  u64 slice_pitch = 0;
};

struct Copy {
  Region to;
  Region from;
  Extent extent;
  std::vector<std::byte> staged;  // A pageable source, packed, as it was at the call.
};

struct Fill {
  Region to;
  Extent extent;
  u8 value = 0;
};

// The program's own function. It runs on a thread kept for those.
struct HostCall {
  std::function<void()> function;
  bool even_after_fault = false;
};

// The model's own business, such as a free, which is done while no grid is advancing. Unlike the
// rest it is done even after a fault. It may be empty, to mark a place in a stream.
struct Chore {
  std::function<void()> function;
};

using Work = std::variant<Chore, KernelCall, Copy, Fill, HostCall>;

// A kernel call that has started.
struct Launch {
  const Function& function;
  const Caller& caller;
  u64 stream;  // The legacy default stream is 0.
  u64 id;      // From 1, in the order that launches start.

  // Whether --kernel and --launch pick it, and its number among those that --kernel does.
  bool selected;
  u64 match_number;

  u64 turn_length;  // In warp instructions.
  std::unique_ptr<machine::Grid> grid;
  std::optional<report::Finding> finding;  // Why it failed.

  // Runs the grid for one turn, which if it is used up ends as Paused.
  machine::Progress advance();
};

}  // namespace margay::device
