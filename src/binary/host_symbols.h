#pragma once

#include <string>
#include <vector>

#include "support/host_trace.h"
#include "support/integers.h"

namespace margay::binary {

struct HostFrame {
  std::string function;  // Demangled. Empty where the object has no symbols.
  std::string file;      // Empty, with line 0, where the object has no debug information.
  u32 line = 0;
  std::string object;  // The executable or library, and the call's link-time address in it.
  u64 offset = 0;
};

// The frames of a trace taken in this process, innermost first and with inlined calls expanded.
// The user's own line comes first: nvcc's launch stubs and the toolkit's headers are left out, as
// is everything outside main. This reads DWARF, so call it only for a report. Thread-safe.
std::vector<HostFrame> symbolize(const HostTrace& trace);

// The path of the loaded executable or library that holds `address`; empty if none does.
std::string object_containing(const void* address);

}  // namespace margay::binary
