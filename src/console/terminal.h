#pragma once

#include <functional>
#include <string_view>

#include "console/input.h"

namespace margay::console {

// The words that could stand after the given start of a line.
using Completer = std::function<std::vector<std::string>(std::string_view before)>;

// The controlling terminal's descriptor, if the process has one and is in its foreground.
std::optional<int> open_terminal();

// Prompts, with editing, completion and a history that is kept between runs.
std::unique_ptr<LineSource> edited_lines(int terminal, Completer completer);

}  // namespace margay::console
