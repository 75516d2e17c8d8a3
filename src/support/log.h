#pragma once

#include <fmt/core.h>

#include <string_view>
#include <utility>

// Nothing here waits for a stdio lock, which a stopped host thread may be holding.
namespace margay {

constexpr int kExitFoundError = 3;
constexpr int kExitCannotGoOn = 125;

// Writes all of `text` with write(2), leaving errno as it was.
void write_all(int fd, std::string_view text);

// Writes "margay: MESSAGE\n" to standard error.
void say_text(std::string_view message);

template <class... Args>
void say(fmt::format_string<Args...> format, Args&&... args) {
  say_text(fmt::format(format, std::forward<Args>(args)...));
}

// Ends the process without running exit handlers, but keeps what the program has printed.
[[noreturn]] void end_process(int status);

// Says why margay cannot go on, and ends the process and the whole run with kExitCannotGoOn.
// Of several threads that give up together, one is heard.
[[noreturn]] void give_up(std::string_view message);

}  // namespace margay
