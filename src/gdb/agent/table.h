#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace margay::gdb {

// An answer to `info cuda`, for the console or for MI.
struct Table {
  struct Column {
    std::string_view key;    // For MI.
    std::string_view title;  // Empty for a column that only MI has.
    size_t least_width = 0;
    bool is_left_aligned = false;
  };

  struct Row {
    bool is_current;
    std::string group;  // A heading, shown where it changes.
    std::vector<std::string> cells;
  };

  std::string text() const;

  std::string_view name;  // "Kernels"
  std::vector<Column> columns;
  std::vector<Row> rows;
};

}  // namespace margay::gdb
