#pragma once

#include <fmt/core.h>

#include <string>
#include <vector>

#include "device/work.h"
#include "machine/thread.h"
#include "report/finding.h"

// Says where things are, in code and in memory, in the same words for every checker.
namespace margay::checks {

std::vector<report::Frame> frames_of(const HostTrace& trace);
std::vector<report::Frame> frames_of(const machine::Thread& thread);

// "1 byte", "4 bytes"
std::string count_of(u64 count, std::string_view noun);

// "thread (37,0,0) of block (2,0,0)"
std::string name_of(const machine::Thread& thread);

// "a 1024-byte device allocation"
std::string name_of(const machine::Allocation& allocation);

// A finding about what a thread is doing: its message is `action` and who did it.
report::Finding finding_at(report::Kind kind, std::string_view action,
                           const machine::Thread& thread, const device::Launch& launch);

// The last note of a finding in a kernel.
report::Note launch_note(const device::Launch& launch);

// What is wrong with touching a global or host address, judged by what lies there or near.
report::Kind kind_of_miss(const machine::Memory& memory, u64 address);

// Adds notes on what the range lies in or near, and where that was allocated and freed.
void explain_address(report::Finding& finding, const machine::Memory& memory, u64 address,
                     u64 bytes);

// "is 4 bytes past the end of", and the like.
std::string relation(u64 address, u64 bytes, u64 begin, u64 end);

}  // namespace margay::checks
