#include "support/demangle.h"

#include <cxxabi.h>

#include <cstdlib>
#include <cstring>
#include <memory>

namespace margay {
namespace {

// nvcc puts static device functions in a namespace of its own making, with a long unique name.
std::string without_internal_namespaces(std::string name) {
  for (size_t at = 0; (at = name.find("_INTERNAL_", at)) != name.npos; ++at) {
    const bool starts_name = at == 0 || std::strchr(" <(", name[at - 1]) != nullptr;
    const size_t end = name.find_first_of(" ,:<>()", at);
    if (starts_name && end != name.npos && name[end] == ':') name.erase(at, end + 2 - at);
  }
  return name;
}

}  // namespace

std::string demangle(const std::string& symbol) {
  // The demangler also reads type codes, and would turn a kernel named "f" into "float".
  if (!symbol.starts_with("_Z")) return symbol;
  const std::unique_ptr<char, decltype(&std::free)> name(
      abi::__cxa_demangle(symbol.c_str(), nullptr, nullptr, nullptr), &std::free);
  return name ? without_internal_namespaces(name.get()) : symbol;
}

}  // namespace margay
