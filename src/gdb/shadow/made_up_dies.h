#pragma once

#include <set>

#include "gdb/shadow/line_table.h"

// Entries for what the compiler does not describe.
namespace margay::gdb::shadow {

// threadIdx, blockIdx, blockDim, gridDim and warpSize.
void add_builtins(Die& unit, DieTree& tree);

// A variable for each register.
void add_registers(Die& unit, DieTree& tree, const std::set<RegisterName>& names);

// A function that has lines but no entry, as with -lineinfo, and the calls inlined into it.
Die& add_function(Die& unit, DieTree& tree, const Outline& function, LineTable& lines);

}  // namespace margay::gdb::shadow
