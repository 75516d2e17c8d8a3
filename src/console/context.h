#pragma once

#include <map>
#include <string>

#include "console/input.h"
#include "console/source_files.h"
#include "console/values.h"
#include "debug/session.h"
#include "support/error.h"
#include "support/log.h"

namespace margay::console {

struct BreakpointNote {
  std::string location;
  std::string condition;  // Empty if there is none.
};

struct WatchpointNote {
  std::string description;
  const ValueType* type;
};

// All that commands work on.
struct Context {
  debug::Session& session;
  machine::Memory& memory;
  Input& input;
  int output;  // A file descriptor.

  SourceFiles sources;
  std::map<debug::BreakpointId, BreakpointNote> breakpoints;
  std::map<debug::WatchpointId, WatchpointNote> watchpoints;
  bool lists_steps = false;  // The step in progress prints each instruction that it runs.

  machine::Thread focus() const {
    if (const auto thread = session.focus()) return *thread;
    throw Error("no kernel is running; 'step' stops at the next launch");
  }

  // One line. Names and source text come from the program, so control characters are escaped.
  template <class... Args>
  void print(fmt::format_string<Args...> format, Args&&... args) const {
    write_all(output, report::printable(fmt::format(format, std::forward<Args>(args)...)) + '\n');
  }
};

}  // namespace margay::console
