#pragma once

#include "device/work.h"

namespace margay::checks {

// A table of who waits where, for a launch that can never finish.
report::Finding explain_deadlock(device::Launch& launch);

}  // namespace margay::checks
