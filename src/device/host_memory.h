#pragma once

#include <sys/mman.h>
#include <unistd.h>

#include "support/integers.h"

namespace margay::device {

// Whether the process has pages for the whole range. Touches none of them.
inline bool is_mapped(u64 address, u64 bytes) {
  const u64 offset = address % getpagesize();
  return address + bytes >= address &&
         msync(reinterpret_cast<void*>(address - offset), offset + bytes, MS_ASYNC) == 0;
}

}  // namespace margay::device
