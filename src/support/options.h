#pragma once

#include <limits>
#include <optional>
#include <string>
#include <vector>

#include "support/dim3.h"

namespace margay {

enum class Command : u8 { Run, Debug, Gdb, Trace, Compare };
enum class Isa : u8 { Auto, Ptx, Sass };

// With all of these off, only the faults that hardware raises are left.
struct Checks {
  bool memory = true;
  bool sync = true;
  bool api = true;
  bool leak = false;
};

struct NumberRange {
  u64 first = 0;
  u64 last = std::numeric_limits<u64>::max();

  bool contains(u64 number) const { return first <= number && number <= last; }
  bool operator==(const NumberRange&) const = default;
};

struct TraceOptions {
  bool instructions = false;
  std::optional<Dim3> block;
  NumberRange warps;
  bool json = false;
  std::string output;  // An absolute path; empty for standard output.
};

// What the user asked for, as validated by the launcher. A new field also needs a line in
// for_each_field in options.cpp.
struct Options {
  Command command = Command::Run;
  Isa isa = Isa::Auto;
  std::optional<u32> arch;  // 90 for sm_90. Unset, the device follows the program.
  Checks checks;
  std::string kernel;  // For KernelFilter.
  u32 threads = 0;     // 0 is one for each available core.
  std::optional<u64> seed;
  NumberRange launches;  // From 1, among those that the kernel filter lets through.
  TraceOptions trace;
  bool attach_on_fault = true;  // `run` opens the console at a fault, if it has a terminal.
  bool always_attach = false;   // `debug` stops at every matching launch, not only the first.
};

// Options reach the program, and every process that it starts, as NAME=VALUE environment entries.
std::vector<std::string> to_environment(const Options& options);
Options options_from_environment();

}  // namespace margay
