#pragma once

#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include "machine/code.h"

namespace margay::debug {

// Names instructions in whatever code is launched. It is asked about every function that a launch
// can reach, so it also finds its place in modules that are loaded later.
using Location = std::function<std::vector<u32>(const machine::Code&)>;

Location at_instruction(std::string function, u32 instruction);

// Where a thread first comes to the line: in each call, each inlined copy and each trip round a
// loop. `file` may leave out leading folders.
Location at_line(std::string file, u32 line);

// The entry of every kernel, function and inlined call that goes by the name.
Location at_function(std::string name);

// Whether the name is the symbol, or its C++ name with or without the return type, the namespaces,
// the template arguments and the parameters.
bool goes_by(const std::string& symbol, std::string_view name);

}  // namespace margay::debug
