#pragma once

#include <initializer_list>
#include <string_view>
#include <vector>

#include "cli/command.h"

namespace margay::cli {

// The flags of every command that runs a program, followed by the command's own.
std::vector<Flag> emulator_flags(std::initializer_list<Flag> own = {});

// For commands that choose launches.
extern const Flag kLaunchFlag;
extern const Flag kGpuFlag;

// The switch for a check as --check names it; null if this version has no such check.
bool* find_check(Checks& checks, std::string_view name);

// A whole decimal number. Throws if it is not one, or is out of range.
u64 parse_number(std::string_view text, u64 least, u64 most);

// The same for N or N-M.
NumberRange parse_range(std::string_view text, u64 least, u64 most);

}  // namespace margay::cli
