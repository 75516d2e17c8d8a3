#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "support/options.h"

namespace margay::cli {

// A command line, understood.
struct Invocation {
  Options options;
  std::string report;                  // --report's file name, with any %p still in it.
  std::vector<std::string> arguments;  // What follows the options: usually PROGRAM ARGS...
};

struct Flag {
  std::string_view name;        // With its dashes.
  std::string_view value_name;  // Empty if it takes no value.
  std::string_view help;
  // Throws an Error if the value is bad. The message need not name the flag.
  void (*apply)(Invocation& invocation, std::string_view value);
};

struct Subcommand {
  std::string_view name;
  std::string_view operands;  // For the usage line.
  std::string_view summary;   // Empty for a command that only margay itself runs.
  std::vector<Flag> flags;
  // The command's options with nothing but defaults and configuration files applied.
  Options (*defaults)() = [] { return Options{}; };
  // An unknown option starts the arguments, instead of being an error.
  bool passes_on_unknown_options = false;
  int (*main)(const Invocation& invocation) = nullptr;  // Returns the exit status.
};

// One file each.
Subcommand run_command();
Subcommand debug_command();
Subcommand gdb_command();
Subcommand gdb_proxy_command();
Subcommand trace_command();
Subcommand compare_command();
Subcommand doctor_command();

}  // namespace margay::cli
