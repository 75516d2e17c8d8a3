#include <unistd.h>

#include <algorithm>
#include <exception>

#include "cli/command.h"
#include "cli/command_line.h"
#include "support/error.h"
#include "support/log.h"

namespace margay::cli {
namespace {

int print(std::string_view text) {
  write_all(STDOUT_FILENO, text);
  return 0;
}

int dispatch(std::span<const std::string> words) {
  const Subcommand commands[] = {
      run_command(),   debug_command(),   gdb_command(),    gdb_proxy_command(),
      trace_command(), compare_command(), doctor_command(),
  };
  if (words.empty()) {
    write_all(STDERR_FILENO, help_for(commands));
    return kExitCannotGoOn;
  }
  const std::string& name = words.front();
  if (name == "--help" || name == "-h" || name == "help") return print(help_for(commands));
  if (name == "--version") return print("margay " MARGAY_VERSION "\n");

  const auto* command = std::ranges::find(commands, name, &Subcommand::name);
  if (command == std::end(commands)) {
    if (name.find('/') != std::string::npos) {
      throw Error("name a command before the program, as in: margay run {}", name);
    }
    throw Error("this version has no command '{}'; margay --help lists those it has", name);
  }
  const auto invocation = parse_command_line(*command, words.subspan(1), commands);
  return invocation ? command->main(*invocation) : print(help_for(*command));
}

}  // namespace
}  // namespace margay::cli

int main(int argc, char** argv) {
  try {
    return margay::cli::dispatch(std::vector<std::string>(argv + 1, argv + argc));
  } catch (const std::exception& error) {
    margay::say_text(error.what());
    return margay::kExitCannotGoOn;
  }
}
