#include "support/kernel_filter.h"

#include <array>

#include "support/demangle.h"
#include "support/error.h"

namespace margay {

KernelFilter::KernelFilter(const std::string& pattern) : pattern_(pattern) {
  if (pattern.empty()) return;
  auto regex = std::make_unique<regex_t>();
  if (const int code = regcomp(regex.get(), pattern.c_str(), REG_EXTENDED | REG_NOSUB)) {
    std::array<char, 128> reason{};
    regerror(code, regex.get(), reason.data(), reason.size());
    throw Error("the kernel filter '{}' is not a regular expression: {}", pattern, reason.data());
  }
  compiled_.reset(regex.release(), [](regex_t* compiled) {
    regfree(compiled);
    delete compiled;
  });
}

bool KernelFilter::matches(const std::string& mangled_name) const {
  if (!compiled_) return true;
  const auto found_in = [&](const std::string& name) {
    return name == pattern_ || regexec(compiled_.get(), name.c_str(), 0, nullptr, 0) == 0;
  };
  return found_in(mangled_name) || found_in(demangle(mangled_name));
}

}  // namespace margay
