#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "support/integers.h"

namespace margay::console {

// A longer line is refused.
inline constexpr size_t kMaxLineLength = 4096;

class LineSource {
 public:
  virtual ~LineSource() = default;

  // Without its newline; nothing at the end of input.
  virtual std::optional<std::string> read_line() = 0;
};

// Takes no byte past the line that it returns: the rest is the program's.
std::unique_ptr<LineSource> standard_input();

struct Line {
  std::string text;
  std::string file;  // Empty for the terminal.
  u64 number;
};

// Where commands come from: the user, or the innermost script that they have started.
class Input {
 public:
  void push(std::unique_ptr<LineSource> source, std::string name);
  void push_file(const std::string& path);  // Throws Error.

  // Gives up the scripts, and goes back to the user.
  void abandon_scripts() { sources_.resize(1); }

  std::optional<Line> next();

 private:
  struct Source {
    std::unique_ptr<LineSource> lines;
    std::string name;
    u64 lines_read = 0;
  };

  std::vector<Source> sources_;
};

}  // namespace margay::console
