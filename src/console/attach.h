#pragma once

namespace margay::device {
class Device;
}

namespace margay::console {

// Gives the device a console if its options call for one: from the start under `debug`, and under
// `run` at a fault, if someone is at a terminal. Call it after adding the checkers, so that a fault
// is reported before the console opens.
void attach(device::Device& device);

}  // namespace margay::console
