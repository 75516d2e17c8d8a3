#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace margay {

// The path of a program that margay uses, such as nvdisasm or gdbserver. It is looked for on PATH,
// then in the CUDA toolkit, then among what ./dev installed for this build.
std::optional<std::string> find_tool(std::string_view name);

}  // namespace margay
