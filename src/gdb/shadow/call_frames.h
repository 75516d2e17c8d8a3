#pragma once

#include <span>
#include <vector>

#include "gdb/shadow/outline.h"

namespace margay::gdb::shadow {

// .debug_frame for the virtual frames of these functions and of kIdlePc.
std::vector<u8> call_frame_section(std::span<const Outline> functions);

}  // namespace margay::gdb::shadow
