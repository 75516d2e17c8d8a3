#pragma once

#include "device/device.h"

namespace margay::gdb {

// Puts the device under gdb's control, if the process was started by margay gdb. The device's
// engine thread then serves the proxy whenever it stops, has a spare moment or has nothing to do.
void install_agent(device::Device& device);

}  // namespace margay::gdb
