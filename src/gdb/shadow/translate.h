#pragma once

#include <vector>

#include "gdb/shadow/source.h"

namespace margay::gdb::shadow {

// The bytes of a module's shadow. Throws Error if the module or its DWARF is malformed.
std::vector<u8> translate(const ir::Module& module, ModuleNumber number, const Source& source);

}  // namespace margay::gdb::shadow
