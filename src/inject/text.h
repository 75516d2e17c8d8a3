#pragma once

#include <array>
#include <climits>
#include <cstdarg>
#include <cstdio>
#include <string_view>

namespace margay::inject {

// A path or message formatted with libc alone, for the libraries that go into every process.
class Text {
 public:
  [[gnu::format(printf, 2, 3)]] explicit Text(const char* format, ...) {
    va_list arguments;
    va_start(arguments, format);
    std::vsnprintf(characters_.data(), characters_.size(), format, arguments);
    va_end(arguments);
  }

  const char* c_str() const { return characters_.data(); }
  operator std::string_view() const { return c_str(); }

 private:
  std::array<char, PATH_MAX + 512> characters_;
};

}  // namespace margay::inject
