#pragma once

#include "machine/thread.h"

namespace margay::machine {

// `frame` is one of the thread's calls, and `name` one of that function's registers. A predicate
// is 0 or 1. Writing to a constant register, such as RZ, throws Error; writing to a
// uniform one reaches the whole warp.
u128 read_register(const Thread& thread, const Frame& frame, const ir::Register& name);
void write_register(const Thread& thread, const Frame& frame, const ir::Register& name, u128 value);

}  // namespace margay::machine
