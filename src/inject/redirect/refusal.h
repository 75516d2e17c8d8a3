#pragma once

#include <link.h>

#include <string_view>

namespace margay::inject {

void note_program_started(link_map& executable);
bool program_has_started();

// Gives up from inside the dynamic loader, keeping what the program has printed so far.
[[noreturn]] void refuse(std::string_view message);

}  // namespace margay::inject
