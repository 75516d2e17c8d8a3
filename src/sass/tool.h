#pragma once

#include <initializer_list>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "support/cache.h"

namespace margay::sass {

// One of the toolkit's programs, run from inside the user's process.
class Tool {
 public:
  static std::optional<Tool> find(std::string_view name);

  const std::string& path() const { return path_; }

  // Returns its standard output. `input` is a file that it can open as /dev/stdin. The user's
  // program gets no SIGCHLD and has no child to wait for. Throws Error if the tool fails.
  std::string run(std::vector<std::string> arguments, std::string_view input = {}) const;

  // What this very program made of the same `inputs` in an earlier run. Without a folder that the
  // cache can write to, nothing is remembered and the tool is run each time.
  using Inputs = std::initializer_list<std::string_view>;
  std::optional<std::string> recall(Inputs inputs) const;
  void remember(Inputs inputs, std::string_view output) const;

  // The same as run(), for a tool that makes its output from nothing else.
  std::string run_once(std::vector<std::string> arguments, std::string_view input = {}) const;

 private:
  std::string key_of(Inputs inputs) const;

  std::string path_;
  std::string identity_;  // Changes when the program is replaced.
  std::optional<Cache> cache_;
};

}  // namespace margay::sass
