#pragma once

#include <string>

#include "gdb/proxy/filters.h"
#include "gdb/proxy/runner.h"
#include "gdb/proxy/start_script.h"

namespace margay::gdb {

// What the Python extension asks for. A request is a JSON object whose "do" names it, and so is
// its answer, which has "error" if it failed. Those about kernels are passed to the agent.
struct Requests {
  std::string answer(const std::string& request);

  GpuThread& gpu;
  HostObjects& objects;
  Runner& runner;
  Filters& filters;
  StartScript& start;
};

}  // namespace margay::gdb
