#include "cli/command.h"
#include "cli/flags.h"
#include "cli/launch.h"
#include "cli/ocelot_config.h"

namespace margay::cli {

Subcommand debug_command() {
  return {.name = "debug",
          .operands = "[options] PROGRAM [ARGS...]",
          .summary = "Step through kernels in the instruction-level console",
          .flags = emulator_flags({kLaunchFlag, kGpuFlag}),
          .defaults = [] { return configured_options(Command::Debug); },
          .main = run_program};
}

}  // namespace margay::cli
