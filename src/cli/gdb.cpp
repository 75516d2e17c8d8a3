#include <unistd.h>

#include "cli/command.h"
#include "cli/flags.h"
#include "cli/installation.h"
#include "cli/launch.h"
#include "gdb/proxy/proxy.h"
#include "gdb/proxy/start_script.h"
#include "support/error.h"
#include "support/tools.h"

namespace margay::cli {
namespace {

std::string require(std::string_view tool) {
  if (auto path = find_tool(tool)) return *std::move(path);
  throw Error(
      "margay gdb needs {0}, version 13 or newer, and there is none on PATH; install it with "
      "`apt install {0}`, or with conda-forge's gdb package",
      tool);
}

int run_gdb(const Invocation& invocation) {
  const std::string gdb = require("gdb");
  require("gdbserver");

  // gdb passes on only the descriptors that were open when it started.
  for (int stream = 0; stream < 3; ++stream) dup2(stream, gdb::kFirstSpareFd + stream);

  const Run run(invocation);
  const std::string extension = library_folder() + "/python";
  std::vector<std::string> arguments{gdb, "-ix", extension + "/start.py", "-ix",
                                     extension + "/check.gdb"};
  arguments.insert(arguments.end(), invocation.arguments.begin(), invocation.arguments.end());
  const std::string environment[] = {"MARGAY_GDB_SELF=" + own_path(),
                                     gdb::environment_for_proxy(run.environment())};
  return run.supervise(gdb, arguments, environment);
}

int run_proxy(const Invocation& /*invocation*/) {
  gdb::serve_gdb(require("gdbserver"));
  return 0;
}

}  // namespace

Subcommand gdb_command() {
  return {.name = "gdb",
          .operands = "[options] [--] [GDB-ARGS...]",
          .summary = "Debug host and device source together, in gdb",
          .flags = emulator_flags({kLaunchFlag}),
          .defaults = [] { return Options{.command = Command::Gdb}; },
          .passes_on_unknown_options = true,
          .main = run_gdb};
}

Subcommand gdb_proxy_command() { return {.name = "gdb-proxy", .main = run_proxy}; }

}  // namespace margay::cli
