#include "cli/report_file.h"

#include <unistd.h>

#include <cerrno>
#include <cstring>
#include <filesystem>
#include <fstream>

#include "report/document.h"
#include "support/error.h"
#include "support/log.h"

namespace margay::cli {
namespace {

constexpr std::string_view kPid = "%p";

bool is_per_process(const std::string& name) { return name.find(kPid) != std::string::npos; }

std::string with_pid(std::string name, pid_t pid) {
  while (is_per_process(name)) name.replace(name.find(kPid), kPid.size(), std::to_string(pid));
  return name;
}

[[noreturn]] void cannot_write(const std::string& name) {
  throw Error("cannot write the report {}: {}", name, std::strerror(errno));
}

// A name such as /dev/stdout may lead to a file that holds the program's output.
bool is_stream(const std::string& name) {
  return (name.starts_with("/dev/") && !name.starts_with("/dev/shm/")) ||
         std::filesystem::is_fifo(name);
}

void write_file(const std::string& name, std::string_view text) {
  std::ofstream file(name, is_stream(name) ? std::ios::app : std::ios::trunc);
  if (!(file << text << std::flush)) cannot_write(name);
}

void write_document(const std::string& name, std::span<const journal::Process> processes) {
  write_file(name,
             name.ends_with(".sarif") ? report::to_sarif(processes) : report::to_json(processes));
}

}  // namespace

void prepare_report(const std::string& name) {
  if (is_per_process(name)) {
    const auto folder = std::filesystem::absolute(name).parent_path();
    if (access(folder.c_str(), W_OK) != 0) cannot_write(name);
  } else if (!is_stream(name)) {
    write_file(name, "");
  }
}

void write_report(const std::string& name, pid_t program, const journal::Contents& journal) {
  if (journal.overflowed)
    say("there were too many findings to keep; the report has the first ones");
  if (!is_per_process(name)) return write_document(name, journal.processes);
  write_document(with_pid(name, program), {});
  for (const journal::Process& process : journal.processes) {
    write_document(with_pid(name, process.pid), {&process, 1});
  }
}

}  // namespace margay::cli
