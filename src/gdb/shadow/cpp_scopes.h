#pragma once

#include "gdb/shadow/die.h"

namespace margay::gdb::shadow {

// nvcc describes C++ as the C that it was turned into: everything at file scope, base classes as
// members, and some names left mangled. This puts back what the mangled names reveal.
void restore_cpp(Die& unit, DieTree& tree);

}  // namespace margay::gdb::shadow
