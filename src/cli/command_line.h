#pragma once

#include <optional>
#include <span>
#include <string>

#include "cli/command.h"

namespace margay::cli {

// Applies the command's defaults, then MARGAY_OPTIONS, then `words`. Options end at the first word
// that is not one, or at `--`; what follows is passed on untouched. Nothing means --help.
// MARGAY_OPTIONS serves every command, so it may hold flags that only some of `all` take.
std::optional<Invocation> parse_command_line(const Subcommand& command,
                                             std::span<const std::string> words,
                                             std::span<const Subcommand> all);

std::string help_for(const Subcommand& command);
std::string help_for(std::span<const Subcommand> all);

}  // namespace margay::cli
