#include "cli/installation.h"

#include <fcntl.h>
#include <unistd.h>

#include <cstdlib>
#include <filesystem>

#include "support/error.h"

namespace margay::cli {
namespace {

constexpr const char* kShim12 = "libcudart.so.12";
constexpr const char* kShim13 = "libcudart.so.13";
constexpr const char* kRedirector = "libmargay_redirect.so";
constexpr const char* kEmulator = "libmargay.so";

// The loader's lists cannot quote these characters, so such a folder goes by another name.
std::string name_for_loader(const std::string& folder) {
  if (folder.find_first_of(" :$") == std::string::npos) return folder;
  return fmt::format("/proc/{}/fd/{}", getpid(), open(folder.c_str(), O_PATH | O_CLOEXEC));
}

// The user's entries stay first: a sanitizer's runtime, for one, insists on it.
std::string appended(const char* variable, std::string_view entries) {
  const char* old = std::getenv(variable);
  return fmt::format("{}={}{}{}", variable, old ? old : "", old && *old ? ":" : "", entries);
}

}  // namespace

std::string own_path() { return std::filesystem::read_symlink("/proc/self/exe"); }

std::string library_folder() {
  const auto folder = std::filesystem::path(own_path()).parent_path().parent_path() / "lib/margay";
  for (const char* name : {kShim12, kShim13, kRedirector, kEmulator}) {
    if (!exists(folder / name)) {
      throw Error(
          "{} is missing; margay runs from the folder that ./dev build fills, so link to "
          "it rather than copy it",
          (folder / name).string());
    }
  }
  return folder;
}

std::vector<std::string> loader_environment(bool stripped) {
  const std::string folder = name_for_loader(library_folder() + (stripped ? "/stripped" : ""));
  return {appended("LD_PRELOAD", fmt::format("{0}/{1}:{0}/{2}", folder, kShim12, kShim13)),
          appended("LD_AUDIT", fmt::format("{}/{}", folder, kRedirector)),
          // AddressSanitizer would refuse to start behind any preloaded library.
          appended("ASAN_OPTIONS", "verify_asan_link_order=0")};
}

}  // namespace margay::cli
