#include "sass/assembler.h"

#include <cstdlib>
#include <cstring>
#include <filesystem>
#include <fstream>

#include "sass/tool.h"
#include "support/error.h"

namespace margay::sass {
namespace {

Tool require(std::string_view name) {
  if (std::optional<Tool> tool = Tool::find(name)) return std::move(*tool);
  throw Error("{} was not found: it comes with nvcc; put it on PATH", name);
}

std::string compile(const Assembly& assembly, const std::string& ptx) {
  // Line information changes no instruction, and is left out where the PTX has none.
  std::vector<std::string> arguments{"--gpu-name=" + assembly.target,
                                     assembly.debug ? "--device-debug" : "--generate-line-info",
                                     "--output-file=/dev/stdout", "/dev/stdin"};
  if (assembly.separate) arguments.emplace_back("--compile-only");
  return require("ptxas").run_once(std::move(arguments), ptx);
}

// nvlink knows its inputs by their names, so they cannot be anonymous files.
class PrivateFolder {
 public:
  PrivateFolder() : path_(std::filesystem::temp_directory_path() / "margay-XXXXXX") {
    if (!mkdtemp(path_.data())) throw Error("cannot make {}: {}", path_, std::strerror(errno));
  }
  ~PrivateFolder() {
    std::error_code ignored;
    std::filesystem::remove_all(path_, ignored);
  }
  PrivateFolder(const PrivateFolder&) = delete;
  PrivateFolder& operator=(const PrivateFolder&) = delete;

  std::string add(std::string_view name, const std::string& contents) const {
    std::string file = fmt::format("{}/{}", path_, name);
    std::ofstream(file, std::ios::binary) << contents;
    return file;
  }

 private:
  std::string path_;
};

std::string compile_and_link(const Assembly& assembly) {
  const PrivateFolder folder;
  std::vector<std::string> arguments{"--arch=" + assembly.target, "--output-file=/dev/stdout"};
  if (assembly.debug) arguments.emplace_back("--debug");
  for (const std::string& unit : assembly.units) {
    arguments.push_back(
        folder.add(fmt::format("{}.cubin", arguments.size()), compile(assembly, unit)));
  }
  return require("nvlink").run(std::move(arguments));
}

}  // namespace

std::vector<u8> assemble(const Assembly& assembly) {
  const std::string cubin =
      assembly.separate ? compile_and_link(assembly) : compile(assembly, assembly.units.at(0));
  return {cubin.begin(), cubin.end()};
}

}  // namespace margay::sass
