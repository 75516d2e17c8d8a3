#include "cli/launch.h"

#include <sys/wait.h>
#include <unistd.h>

#include "binary/elf.h"
#include "cli/child.h"
#include "cli/installation.h"
#include "cli/report_file.h"
#include "support/error.h"
#include "support/journal.h"
#include "support/log.h"
#include "support/mapped_file.h"
#include "support/tools.h"

namespace margay::cli {
namespace {

// margay gets into a program through the dynamic loader.
void refuse_if_fully_static(const std::string& path) {
  const auto file = MappedFile::try_open(path.c_str());
  const auto elf = file ? binary::ElfFile::try_open(file->bytes()) : std::nullopt;
  if (elf && elf->header().e_entry != 0 && elf->section(".nvFatBinSegment") &&
      !elf->section(".interp")) {
    throw Error("{} is linked fully statically, so margay cannot get in; link it without -static",
                path);
  }
}

}  // namespace

Run::Run(const Invocation& invocation)
    : report_(invocation.report),
      environment_(loader_environment(invocation.options.command == Command::Gdb)) {
  for (std::string& entry : to_environment(invocation.options)) {
    environment_.push_back(std::move(entry));
  }
  environment_.push_back(journal::create());
  if (!report_.empty()) prepare_report(report_);
}

int Run::supervise(const std::string& path, std::span<const std::string> arguments,
                   std::span<const std::string> environment) const {
  const auto [pid, status] = run_child(path, arguments, environment);
  const journal::Contents journal = journal::read();
  if (!report_.empty()) write_report(report_, pid, journal);
  if (journal.gave_up) return kExitCannotGoOn;
  if (WIFSIGNALED(status)) die_by_signal(WTERMSIG(status));
  return WEXITSTATUS(status) == 0 && journal.found_error ? kExitFoundError : WEXITSTATUS(status);
}

std::string find_program(const std::string& name) {
  if (name.ends_with(".cu") && access(name.c_str(), X_OK) != 0) {
    throw Error("{0} is source code; compile it first, as in: nvcc -lineinfo {0} -o app", name);
  }
  const auto path = name.find('/') == std::string::npos ? find_tool(name) : name;
  if (!path) {
    throw Error("there is no {} on PATH{}", name,
                access(name.c_str(), F_OK) == 0 ? "; for the one here, write ./" + name : "");
  }
  refuse_if_fully_static(*path);
  return *path;
}

int run_program(const Invocation& invocation) {
  if (invocation.arguments.empty()) throw Error("name the program to run, as in: margay run ./app");
  const std::string path = find_program(invocation.arguments.front());
  const Run run(invocation);
  return run.supervise(path, invocation.arguments, run.environment());
}

}  // namespace margay::cli
