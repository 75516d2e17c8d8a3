#pragma once

#include <string>
#include <vector>

#include "support/integers.h"

namespace margay::sass {

struct Assembly {
  std::vector<std::string> units;  // PTX.
  std::string target;              // "sm_90" or "sm_90a".
  bool debug = false;
  bool separate = false;  // Compiled with -rdc, so the units must be linked.
};

// The cubin that the user's ptxas and nvlink make of PTX, as the driver would at load time. Throws
// Error if one of them is missing or fails.
std::vector<u8> assemble(const Assembly& assembly);

}  // namespace margay::sass
