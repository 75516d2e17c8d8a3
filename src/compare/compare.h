#pragma once

#include "device/device.h"

namespace margay::compare {

// Runs each launch from PTX as well, on the same memory, and reports where the results differ.
// The device must run SASS, whose results are the ones that the program gets.
void install(device::Device& device);

}  // namespace margay::compare
