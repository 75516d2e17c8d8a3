#pragma once

#include "ptx/module.h"
#include "ptx/syntax/lexer.h"

namespace margay::ptx {

// Reads `.debug_info { ... }`.
Section read_section(Lexer lexer);

}  // namespace margay::ptx
