#include "gdb/agent/table.h"

#include <fmt/core.h>

#include <algorithm>
#include <cctype>

namespace margay::gdb {

std::string Table::text() const {
  if (rows.empty()) return fmt::format("No CUDA {:c}{}.\n", std::tolower(name[0]), name.substr(1));

  Row titles{};
  std::vector<size_t> widths;
  for (const Column& column : columns) {
    size_t width = std::max(column.title.size(), column.least_width);
    for (const Row& row : rows) width = std::max(width, row.cells[widths.size()].size());
    widths.push_back(width);
    titles.cells.emplace_back(column.title);
  }

  const auto line_for = [&](const Row& row) {
    std::string line = row.is_current ? "*" : " ";
    for (size_t i = 0; i < columns.size(); ++i) {
      if (columns[i].title.empty()) continue;
      const std::string gap(widths[i] - row.cells[i].size(), ' ');
      line += ' ' + (columns[i].is_left_aligned ? row.cells[i] + gap : gap + row.cells[i]);
    }
    return line.erase(line.find_last_not_of(' ') + 1) + '\n';
  };

  std::string text = line_for(titles);
  std::string_view group;
  for (const Row& row : rows) {
    if (row.group != group) text += row.group + '\n';
    group = row.group;
    text += line_for(row);
  }
  return text;
}

}  // namespace margay::gdb
