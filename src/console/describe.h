#pragma once

#include <string>

#include "console/context.h"

namespace margay::console {

std::string function_name(const machine::Code& code);

// "(7) - ld.param.u32 ..."
std::string instruction_text(machine::Pc pc);

// "PC 7 (app.cu:12)", after the function's name unless it is `known`.
std::string pc_text(machine::Pc pc, const machine::Code* known = nullptr);

// "block (2,0,0), thread (37,0,0)"
std::string thread_text(const machine::Grid& grid, debug::ThreadId thread);

// 32 digits, lane 0 first.
std::string mask_text(machine::LaneMask lanes);

// "lanes 0-4,7 are here", then a clause for each other place, then one for those that have exited.
std::vector<std::string> lane_clauses(const machine::Thread& thread);

// "1 hit", "2 hits"
std::string count_text(u64 count, std::string_view noun);

void show_source_line(Context& context, const ir::SourceLocation& source);

// The heading and the focus, then its source line and its next instruction.
void show_focus(Context& context, std::string_view heading);

// The source line and the next instruction alone.
void show_position(Context& context);

// For a focus in a function that has no lines, such as the driver's assert: the nearest call that
// has one. False if it shows nothing.
bool show_caller_with_lines(Context& context);

}  // namespace margay::console
