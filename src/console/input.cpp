#include "console/input.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <cstring>

#include "console/source_files.h"
#include "support/error.h"

namespace margay::console {
namespace {

constexpr size_t kMaxScriptDepth = 16;

class DescriptorLines final : public LineSource {
 public:
  explicit DescriptorLines(int descriptor) : descriptor_(descriptor) {}
  ~DescriptorLines() override { close(descriptor_); }

  std::optional<std::string> read_line() override {
    std::string line;
    char c = 0;
    while (TEMP_FAILURE_RETRY(read(descriptor_, &c, 1)) == 1) {
      if (c == '\n') return line;
      if (line.size() <= 2 * kMaxLineLength) line += c;  // Enough to be refused.
    }
    return line.empty() ? std::nullopt : std::optional(line);
  }

 private:
  int descriptor_;
};

}  // namespace

std::unique_ptr<LineSource> standard_input() {
  return std::make_unique<DescriptorLines>(fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 3));
}

void Input::push(std::unique_ptr<LineSource> source, std::string name) {
  sources_.push_back({std::move(source), std::move(name)});
}

void Input::push_file(const std::string& path) {
  if (sources_.size() > kMaxScriptDepth) throw Error("scripts nest over {} deep", kMaxScriptDepth);
  struct stat status{};
  if (stat(path.c_str(), &status) == 0 && !S_ISREG(status.st_mode)) {
    throw Error("'{}' is not a regular file", path);
  }
  const int descriptor = open(path.c_str(), O_RDONLY | O_CLOEXEC);
  if (descriptor < 0) throw Error("cannot read '{}': {}", path, std::strerror(errno));
  push(std::make_unique<DescriptorLines>(descriptor), path);
}

std::optional<Line> Input::next() {
  for (;; sources_.pop_back()) {
    Source& source = sources_.back();
    if (auto text = source.lines->read_line()) {
      return Line{clean_line(*std::move(text)), source.name, ++source.lines_read};
    }
    if (sources_.size() == 1) return std::nullopt;
  }
}

}  // namespace margay::console
