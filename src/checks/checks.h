#pragma once

#include "device/device.h"

namespace margay::checks {

// Gives the device the explanation of its faults, and the checkers that its options ask for.
void install(device::Device& device);

}  // namespace margay::checks
