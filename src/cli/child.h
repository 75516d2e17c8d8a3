#pragma once

#include <sys/types.h>

#include <span>
#include <string>

namespace margay::cli {

struct EndedChild {
  pid_t pid = 0;
  int wait_status = 0;
};

// Runs the program at `path` with the NAME=VALUE entries added to its environment, and stands in
// for it until it ends: signals sent to margay reach it, margay stops when job control stops it,
// and it is killed if margay is. Signals stay blocked afterwards, so that nothing cuts short the
// writing of the report.
EndedChild run_child(const std::string& path, std::span<const std::string> arguments,
                     std::span<const std::string> environment);

// Ends margay by the signal that ended the child, so that the shell sees what really happened.
[[noreturn]] void die_by_signal(int signal);

}  // namespace margay::cli
