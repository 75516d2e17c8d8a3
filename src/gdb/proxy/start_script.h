#pragma once

#include <span>
#include <string>
#include <vector>

// gdbserver starts the program through a shell, with no standard streams and none of margay's
// environment. These are the lines that make the shell put both right.
namespace margay::gdb {

inline constexpr const char* kShell = "/bin/sh";

// gdb's standard streams come to the shell as this descriptor and the next two.
inline constexpr int kFirstSpareFd = 7;

// For gdbserver's --wrapper. It runs the scripts below.
std::string start_wrapper();

struct StartScript {
  // Moves the arguments of a vRun packet into the script, and returns what is left. gdb 13 sends
  // `< in` and the like as words, and its gdbserver would quote those and drop an empty last one.
  std::string take_arguments(std::string_view packet);

  // The packets to send before vRun.
  std::vector<std::string> packets() const;

  std::vector<std::string> environment;    // NAME=VALUE
  std::string terminal;                    // gdb's inferior-tty.
  std::vector<std::string> literal_words;  // Arguments that the user is known to have quoted.
  std::string arguments;
  std::string redirections;
};

// A list of any strings as one that fits in an environment variable.
std::string pack(std::span<const std::string> words);
std::vector<std::string> unpack(std::string_view text);

}  // namespace margay::gdb
