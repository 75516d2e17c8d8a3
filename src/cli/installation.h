#pragma once

#include <string>
#include <vector>

namespace margay::cli {

std::string own_path();

// Where the libraries that go into the program are: lib/margay, beside margay's bin folder.
// Throws if one of them is missing.
std::string library_folder();

// The LD_PRELOAD and LD_AUDIT entries that put those libraries into a program, keeping the user's.
// The stripped ones keep margay's own symbols from a debugger.
std::vector<std::string> loader_environment(bool stripped);

}  // namespace margay::cli
