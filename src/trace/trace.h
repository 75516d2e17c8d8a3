#pragma once

#include "device/device.h"

namespace margay::trace {

// Lists what the device does, as its options ask.
void install(device::Device& device);

}  // namespace margay::trace
