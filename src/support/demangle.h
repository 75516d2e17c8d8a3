#pragma once

#include <string>

namespace margay {

// The C++ name for a linker symbol, or the symbol itself if it is not mangled.
std::string demangle(const std::string& symbol);

}  // namespace margay
