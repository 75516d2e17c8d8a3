#pragma once

#include <algorithm>
#include <string>
#include <string_view>

#include "support/error.h"

namespace margay::ptx {

// One PTX text. Everything read from it is a view of it, and so knows its own place.
struct Source {
  std::string name;
  std::string text;

  template <class... Args>
  [[noreturn]] void fail(std::string_view at, fmt::format_string<Args...> format,
                         Args&&... args) const {
    const std::string_view before = std::string_view(text).substr(0, at.data() - text.data());
    throw Error("{}: PTX line {}, column {}: {}", name, std::ranges::count(before, '\n') + 1,
                before.size() - before.rfind('\n'),
                fmt::format(format, std::forward<Args>(args)...));
  }
};

}  // namespace margay::ptx
