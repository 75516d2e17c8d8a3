#pragma once

#include <regex.h>

#include <memory>
#include <string>

namespace margay {

// --kernel: a POSIX extended regular expression, looked for in a kernel's mangled and demangled
// names. A demangled name pasted whole matches too. The empty pattern matches every kernel.
class KernelFilter {
 public:
  explicit KernelFilter(const std::string& pattern = "");  // Throws if it is malformed.

  // Demangles, so ask once for each kernel rather than for each launch.
  bool matches(const std::string& mangled_name) const;

 private:
  std::string pattern_;
  std::shared_ptr<regex_t> compiled_;
};

}  // namespace margay
