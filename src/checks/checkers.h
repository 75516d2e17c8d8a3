#pragma once

#include "device/device.h"

// One for each file of this folder. Each adds what it needs to the device, for good.
namespace margay::checks {

void explain_faults(device::Device& device);
void check_api_calls(device::Device& device);
void check_host_accesses(device::Device& device);
void check_leaks(device::Device& device);

}  // namespace margay::checks
