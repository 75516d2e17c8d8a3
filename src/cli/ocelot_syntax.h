#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "support/integers.h"

namespace margay::cli {

struct Setting {
  std::string key;    // The whole path, as in trace.debugger.enabled.
  std::string value;  // Without quotes. Empty for a list.
  u32 line = 0;
};

// Reads Ocelot's dialect of JSON, in which quotes, commas and the outer braces are optional and
// there are comments. It is nearly YAML, but a YAML reader takes `enabled:true` for a key.
// Throws an Error that starts with the line number.
std::vector<Setting> parse_ocelot_settings(std::string_view text);

}  // namespace margay::cli
