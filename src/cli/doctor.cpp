#include <unistd.h>

#include <array>
#include <cstdio>
#include <cstdlib>
#include <memory>

#include "cli/command.h"
#include "cli/installation.h"
#include "support/error.h"
#include "support/log.h"
#include "support/tools.h"

namespace margay::cli {
namespace {

struct Tool {
  const char* name;
  const char* needed_for;
  const char* how_to_get;
  std::string_view before_version;  // What precedes the number in the output of --version.
  int oldest;
};

constexpr const char* kGetNvcc = "install the CUDA toolkit, or let ./dev build fetch its compiler";

constexpr Tool kTools[] = {
    {"nvcc", "compiling CUDA programs", kGetNvcc, "release ", 12},
    {"ptxas", "--isa=sass on a program with only PTX", kGetNvcc, "release ", 12},
    {"nvdisasm", "running machine code (SASS)",
     "install the CUDA toolkit, or let ./dev build fetch it", "release ", 12},
    {"gdb", "margay gdb", "apt install gdb", ") ", 13},
    {"gdbserver", "margay gdb", "apt install gdbserver", ") ", 13},
};

std::string output_of(const std::string& program, std::string_view arguments) {
  // The path travels in a variable, so that the shell never reads it as syntax.
  setenv("MARGAY_TOOL", program.c_str(), 1);
  const std::string command = fmt::format("\"$MARGAY_TOOL\" {} 2>&1 </dev/null", arguments);
  const std::unique_ptr<FILE, int (*)(FILE*)> pipe(popen(command.c_str(), "r"), pclose);
  std::array<char, 1024> text{};
  return {text.data(), pipe ? std::fread(text.data(), 1, text.size(), pipe.get()) : 0};
}

std::string version_of(const Tool& tool, const std::string& path) {
  const std::string text = output_of(path, "--version");
  const size_t start = text.find_first_of("0123456789", text.find(tool.before_version));
  if (start == std::string::npos) return "";
  return text.substr(start, text.find_first_not_of("0123456789.", start) - start);
}

// What stands in the way of using the tool, if anything.
std::string problem_with(const Tool& tool, const std::string& path, const std::string& version) {
  if (version.empty()) return "does not run";
  if (std::strtol(version.c_str(), nullptr, 10) < tool.oldest) {
    return fmt::format("is {}, older than {}", version, tool.oldest);
  }
  if (tool.name == std::string_view("gdb") &&
      !output_of(path, "-nx -batch -ex 'python print(6 * 7)'").ends_with("42\n")) {
    return "was built without Python";
  }
  return "";
}

std::string examine(const Tool& tool) {
  const auto path = find_tool(tool.name);
  const std::string version = path ? version_of(tool, *path) : "";
  const std::string problem = path ? problem_with(tool, *path, version) : "";
  if (path && problem.empty()) return fmt::format("ok       {} ({})", version, *path);
  return fmt::format("{}; needed for {}: {}",
                     path ? fmt::format("unusable {} {}", *path, problem) : "missing  not found",
                     tool.needed_for, tool.how_to_get);
}

void print_row(std::string_view name, std::string_view state) {
  write_all(STDERR_FILENO, fmt::format("{:<10} {}\n", name, state));
}

int doctor(const Invocation& invocation) {
  if (!invocation.arguments.empty()) throw Error("doctor takes no arguments");
  print_row("margay", fmt::format("ok       {} ({})", MARGAY_VERSION, library_folder()));
  for (const Tool& tool : kTools) print_row(tool.name, examine(tool));
  return 0;
}

}  // namespace

Subcommand doctor_command() {
  return {.name = "doctor",
          .summary = "Show what is installed, what is missing, and how to get it",
          .main = doctor};
}

}  // namespace margay::cli
