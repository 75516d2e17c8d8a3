#include "cli/command.h"
#include "cli/flags.h"
#include "cli/launch.h"
#include "cli/ocelot_config.h"

namespace margay::cli {

Subcommand run_command() {
  const Flag no_attach{
      "--no-attach", "", "do not open the console at a fault",
      [](Invocation& invocation, std::string_view) { invocation.options.attach_on_fault = false; }};
  return {.name = "run",
          .operands = "[options] PROGRAM [ARGS...]",
          .summary = "Run a program on the emulator, with checks",
          .flags = emulator_flags({no_attach}),
          .defaults = [] { return configured_options(Command::Run); },
          .main = run_program};
}

}  // namespace margay::cli
