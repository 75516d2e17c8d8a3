#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "support/integers.h"

namespace margay::console {

// The user's source files, each read when first shown.
class SourceFiles {
 public:
  // From 1. Nothing if the file or the line is not there.
  std::optional<std::string> line(const std::string& file, u32 number);

 private:
  std::map<std::string, std::vector<std::string>> files_;
};

// Drops a byte order mark and a carriage return, and turns tabs into spaces.
std::string clean_line(std::string line);

}  // namespace margay::console
