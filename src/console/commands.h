#pragma once

#include <optional>
#include <span>
#include <string_view>

#include "console/arguments.h"
#include "console/context.h"

namespace margay::console {

// The program moves only if a command returns how. One that throws has changed nothing: each reads
// its whole line before it acts.
using Outcome = std::optional<debug::Resume>;
inline constexpr std::nullopt_t kStay = std::nullopt;

using Handler = Outcome(Context&, Arguments&);

// Runs one line. Throws Error if it is not a good command.
Outcome run_command(Context& context, Arguments& arguments);

std::vector<std::string> completions(const Context& context, std::string_view before);

// run_commands.cpp
Handler step, next, finish, resume, jump, quit, kill_program, source, echo;
Handler focus_block, focus_thread, focus_warp, focus_lane;

// break_commands.cpp
Handler set_breakpoint, remove_breakpoint, delete_breakpoint, list;

// watch_commands.cpp
Handler watch, clear, print_watch;

// code_commands.cpp
Handler print_assembly, print_pc, print_location, print_warp, backtrace;

// register_commands.cpp
Handler print_registers, print_mask, set_register;

// memory_commands.cpp
Handler print_memory, print_variables, set_memory;

}  // namespace margay::console
