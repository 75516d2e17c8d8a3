#include "support/tools.h"

#include <fmt/core.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cstdlib>
#include <sstream>

namespace margay {

std::optional<std::string> find_tool(std::string_view name) {
  std::stringstream folders;
  if (const char* path = std::getenv("PATH")) folders << path << ':';
  if (const char* toolkit = std::getenv("CUDA_HOME")) folders << toolkit << "/bin:";
  folders << "/usr/local/cuda/bin:" << MARGAY_TOOLS;

  for (std::string folder; std::getline(folders, folder, ':');) {
    if (folder.empty()) continue;
    std::string path = fmt::format("{}/{}", folder, name);
    struct stat status{};
    if (stat(path.c_str(), &status) == 0 && S_ISREG(status.st_mode) &&
        access(path.c_str(), X_OK) == 0) {
      return path;
    }
  }
  return std::nullopt;
}

}  // namespace margay
