#pragma once

#include <span>
#include <string>
#include <vector>

#include "cli/command.h"

namespace margay::cli {

// One run under margay, from the environment that starts it to its report and exit status.
class Run {
 public:
  // Throws now, not after a long run, if the report cannot be written.
  explicit Run(const Invocation& invocation);

  // The NAME=VALUE entries that put a process, and all that it starts, on the emulator.
  const std::vector<std::string>& environment() const { return environment_; }

  // Runs a child as run_child does, then writes the report and returns margay's exit status.
  // If a signal ended the child, it ends margay too.
  int supervise(const std::string& path, std::span<const std::string> arguments,
                std::span<const std::string> environment) const;

 private:
  std::string report_;
  std::vector<std::string> environment_;
};

// The path of the program that the user named. Throws if it is not one that margay can run.
std::string find_program(const std::string& name);

// Runs the invocation's PROGRAM ARGS... on the emulator.
int run_program(const Invocation& invocation);

}  // namespace margay::cli
