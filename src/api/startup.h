#pragma once

#include <functional>

#include "device/device.h"

namespace margay::api {

// `equip` is run once, on the process's device, before the first CUDA call is served.
void on_device_created(std::function<void(device::Device&)> equip);

// The process's device, made on first use from the options in the environment.
device::Device& the_device();

// Starts the device's engine. From then on a forked child cannot use CUDA, as on hardware.
void begin_use();
bool was_forked_in_use();

}  // namespace margay::api
