#pragma once

#include <string>
#include <utility>

#include "gdb/agent/gpu.h"

// How the agent puts things to the user.
namespace margay::gdb {

// Throws cuda-gdb's sentence if there is none.
machine::Thread require_focus(const Gpu& gpu);

// "matmul<16>", and "matmul<16><<<(8,8,1),(16,16,1)>>>".
std::string short_name(const device::Launch& launch);
std::string launch_text(const device::Launch& launch);

// The file without its folders. "n/a" and 0 without line information.
std::pair<std::string, u32> file_and_line(machine::Pc pc);

// Which lanes are with the thread and where the others wait. Empty if no live lane is elsewhere.
std::string divergence_text(const Gpu& gpu, const machine::Thread& thread);

// "main at app.cu:52", for each host frame, innermost first.
std::vector<std::string> host_frames(const device::Caller& caller);

}  // namespace margay::gdb
