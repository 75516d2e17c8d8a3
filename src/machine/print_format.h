#pragma once

#include <functional>
#include <string>
#include <string_view>

#include "support/integers.h"

namespace margay::machine {

// Where a device printf finds what it prints.
struct PrintArguments {
  std::function<u64(u32 bytes)> next;  // The next argument, which is of that size.
  std::function<std::string(u64 address, size_t most)> string_at;
};

struct Printed {
  std::string text;
  u32 arguments = 0;  // Which is what a device printf returns.
};

Printed format_print(std::string_view format, const PrintArguments& arguments);

}  // namespace margay::machine
