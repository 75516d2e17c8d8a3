#pragma once

#include <atomic>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "support/dim3.h"

namespace margay::report {

enum class Kind : u8 {
  OutOfBounds,
  UseAfterFree,
  InvalidFree,
  Misaligned,
  InvalidAddress,
  Uninitialized,
  Race,
  Barrier,
  Deadlock,
  Assert,
  Trap,
  ApiError,
  StackOverflow,
  Leak,
  Nan,
  Mismatch,
};

enum class Severity : u8 { Error, Warning };

std::string_view name_of(Kind kind);
std::string_view name_of(Severity severity);

struct Frame {
  std::string function;
  std::string file;  // Empty without line information.
  u32 line = 0;
  std::string place;  // What stands in for a missing line: an instruction, or object+offset.
  u64 repeats = 1;    // Recursion is folded.
};

// One more thing to know about a finding, and where it happened.
struct Note {
  std::string text;
  std::vector<Frame> frames;  // Innermost first.
};

struct Finding {
  Kind kind;
  Severity severity = Severity::Error;
  std::string message;
  std::vector<Frame> frames;  // Where it happened, innermost first.
  std::vector<Note> notes;

  std::string kernel;  // Demangled. This and the rest: where they apply.
  std::optional<Dim3> block;
  std::optional<Dim3> thread;
  std::optional<u64> address;
  std::optional<u64> seed;
};

// Several lines for a person, the last one ended. Safe to show on a terminal.
std::string to_text(const Finding& finding);

// Control characters become \xNN.
std::string printable(std::string_view text);

// "(2,0,0)"
std::string to_text(Dim3 position);

// Tells the user and the launcher, unless the same thing has happened at the same place before:
// then it is only counted. Returns that count; a finding whose count is brought back to zero is
// left out of the report. Safe on any thread.
std::atomic<u64>& publish(const Finding& finding);

}  // namespace margay::report
