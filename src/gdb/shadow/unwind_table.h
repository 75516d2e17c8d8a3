#pragma once

#include <map>

#include "gdb/shadow/source.h"
#include "sass/cubin.h"

namespace margay::gdb::shadow {

// Reads a cubin's .debug_frame, which libdw cannot: its registers have numbers in the millions.
// A function whose rules are of an unknown kind is left out. Throws Error if it is malformed.
std::map<ir::FunctionId, Unwinding> read_unwind_table(const sass::Cubin& cubin);

}  // namespace margay::gdb::shadow
