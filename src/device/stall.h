#pragma once

#include <optional>
#include <unordered_set>

#include "machine/grid.h"

// The evidence that a grid will wait for ever, and not only for long.
namespace margay::device {

// A loop that polls may also count its tries, or watch the clock, and so end by itself. One that
// brings every warp back to a state that it has been in cannot.
class StallWatch {
 public:
  // Call each time the grid stalls.
  bool only_repeats(const machine::Grid& grid);

 private:
  std::unordered_set<u64> seen_;  // Hashes of warps.
};

// Empty unless each of the program's threads is waiting, with no time limit, for another thread.
// Then it is a count that changes if any of them has run. Threads named margay-* are left out.
std::optional<u64> program_standstill();

}  // namespace margay::device
