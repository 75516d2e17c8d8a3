#pragma once

#include "gdb/agent/gpu.h"
#include "gdb/agent/table.h"

namespace margay::gdb {

// The start of a reply to `g`. The rest is zeros.
std::string host_registers(const Gpu& gpu);

// The focus's own registers in one of its calls: those among `names`, or all.
Table register_table(const Gpu& gpu, u64 frame_address, std::string_view names);

}  // namespace margay::gdb
