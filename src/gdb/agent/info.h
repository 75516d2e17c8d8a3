#pragma once

#include "gdb/agent/gpu.h"
#include "gdb/agent/table.h"

namespace margay::gdb {

// What `info cuda` is asked, with what only gdb knows.
struct Enquiry {
  std::string topic;
  std::string filter;     // Coordinates, or for registers their names.
  std::string arguments;  // Of the kernel in focus.
  u64 frame_address = 0;  // Of the selected frame.
  std::string exception;  // The kind of fault that the kernel has stopped at.
};

// Throws Error, with a whole sentence.
Table answer(const Gpu& gpu, const Enquiry& enquiry);

}  // namespace margay::gdb
