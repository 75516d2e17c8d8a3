#pragma once

#include "sass/lowering.h"

// Constant bank 0, in which the driver describes the launch. Its layout is not documented: these
// are the places from which the compiler is seen to read each of PTX's special registers.
namespace margay::sass {

// Where the kernel's parameters begin. What lies before them is the driver's.
u32 parameter_base(const Lowering& in);

// Whether code that indexes this offset with a register is only choosing among the driver's copies
// of it, one for each size of cluster.
bool is_indexed_by_cluster_size(u32 arch, s64 offset);

// Throws NotModelled for an offset whose meaning is not known.
void read_driver_word(Lowering& in, s64 offset, Row result);

// The shared memory that the driver keeps for itself in each block.
inline u32 reserved_shared_bytes(u32 arch) { return arch >= 80 ? ir::kSharedBase : 0; }

}  // namespace margay::sass
