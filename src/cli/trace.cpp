#include <fcntl.h>
#include <unistd.h>

#include <cstring>
#include <filesystem>
#include <limits>
#include <sstream>

#include "cli/command.h"
#include "cli/flags.h"
#include "cli/launch.h"
#include "support/error.h"

namespace margay::cli {
namespace {

constexpr u64 kLastWarp = 31;

void set_instructions(Invocation& invocation, std::string_view) {
  invocation.options.trace.instructions = true;
}

void set_block(Invocation& invocation, std::string_view position) {
  std::vector<u32> axes;
  std::istringstream numbers(std::string(position) + ',');
  for (std::string number; std::getline(numbers, number, ',');) {
    axes.push_back(parse_number(number, 0, std::numeric_limits<s32>::max()));
  }
  if (axes.size() > 3) throw Error("a block has at most three coordinates");
  axes.resize(3);
  invocation.options.trace.block = {axes[0], axes[1], axes[2]};
  invocation.options.trace.instructions = true;
}

void set_warps(Invocation& invocation, std::string_view range) {
  invocation.options.trace.warps = parse_range(range, 0, kLastWarp);
  invocation.options.trace.instructions = true;
}

void set_format(Invocation& invocation, std::string_view name) {
  if (name != "text" && name != "jsonl") throw Error("choose text or jsonl");
  invocation.options.trace.json = name == "jsonl";
}

void set_output(Invocation& invocation, std::string_view path) {
  if (path.empty()) throw Error("name a file");
  invocation.options.trace.output = std::filesystem::absolute(path);
}

int trace(const Invocation& invocation) {
  const std::string& path = invocation.options.trace.output;
  if (!path.empty() && !invocation.arguments.empty()) {
    std::error_code missing;
    if (std::filesystem::equivalent(path, find_program(invocation.arguments[0]), missing)) {
      throw Error("the trace would overwrite the program; name another file");
    }
    // It holds the program's data.
    const int fd = creat(path.c_str(), S_IRUSR | S_IWUSR);
    if (fd < 0) throw Error("cannot write the trace to {}: {}", path, std::strerror(errno));
    close(fd);
  }
  return run_program(invocation);
}

}  // namespace

Subcommand trace_command() {
  return {.name = "trace",
          .operands = "[options] PROGRAM [ARGS...]",
          .summary = "List launches, copies and fills, and optionally every instruction",
          .flags = emulator_flags({
              kLaunchFlag,
              kGpuFlag,
              {"--instructions", "", "list every instruction too", set_instructions},
              {"--block", "X[,Y[,Z]]", "list the instructions of this block only", set_block},
              {"--warp", "N[-M]", "list those of these warps of a block only", set_warps},
              {"--format", "text|jsonl", "lines of text (the default) or of JSON", set_format},
              {"-o", "FILE", "write the listing there, not to standard output", set_output},
          }),
          .defaults = [] { return Options{.command = Command::Trace}; },
          .main = trace};
}

}  // namespace margay::cli
