#include "console/source_files.h"

#include <algorithm>
#include <fstream>

namespace margay::console {

std::optional<std::string> SourceFiles::line(const std::string& file, u32 number) {
  const auto [entry, is_new] = files_.try_emplace(file);
  std::vector<std::string>& lines = entry->second;
  if (is_new) {
    std::ifstream stream(file);
    for (std::string text; std::getline(stream, text);) lines.push_back(clean_line(text));
  }
  return number - 1 < lines.size() ? std::optional(lines[number - 1]) : std::nullopt;
}

std::string clean_line(std::string line) {
  constexpr std::string_view kByteOrderMark = "\xef\xbb\xbf";
  if (line.starts_with(kByteOrderMark)) line.erase(0, kByteOrderMark.size());
  if (line.ends_with('\r')) line.pop_back();
  std::ranges::replace(line, '\t', ' ');
  return line;
}

}  // namespace margay::console
