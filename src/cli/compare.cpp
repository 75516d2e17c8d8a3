#include "cli/command.h"
#include "cli/flags.h"
#include "cli/launch.h"

namespace margay::cli {

Subcommand compare_command() {
  std::vector<Flag> flags = emulator_flags({kLaunchFlag});
  std::erase_if(flags, [](const Flag& flag) { return flag.name == "--isa"; });
  return {.name = "compare",
          .operands = "[options] PROGRAM [ARGS...]",
          .summary = "Run each kernel from PTX and from SASS, and show where they first differ",
          .flags = flags,
          .defaults = [] { return Options{.command = Command::Compare, .isa = Isa::Sass}; },
          .main = run_program};
}

}  // namespace margay::cli
