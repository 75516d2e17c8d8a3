#pragma once

#include <string_view>
#include <vector>

#include "support/integers.h"

namespace margay::sass {

// The cubin that the user's ptxas makes of this PTX, as the driver's compiler would at load time.
// `target` is written as "sm_90" or "sm_90a". Throws Error if ptxas is missing or fails.
std::vector<u8> assemble(std::string_view ptx, std::string_view target, bool debug);

}  // namespace margay::sass
