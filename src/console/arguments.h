#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "support/error.h"
#include "support/integers.h"

namespace margay::console {

// Reads a command line from left to right. Whatever throws Error while a command runs is blamed on
// the word that was read last.
class Arguments {
 public:
  explicit Arguments(std::string_view line) : line_(line) {}

  // A word is a run of operator characters, one bracket or comma, or a run of anything else.
  // Empty at the end of the line.
  std::string_view peek() const;
  bool at_end() const { return peek().empty(); }
  bool at_number() const;

  // `what` is for the message if it is not there: "a PC".
  std::string_view word(std::string_view what);
  u64 number(std::string_view what);  // Decimal, or hexadecimal after 0x.
  std::optional<u64> optional_number(std::string_view what);

  bool accept(std::string_view word);
  void expect(std::string_view word);
  void expect_end();

  // The text, spaces and all, up to the end or to `keyword` standing alone.
  std::string_view text(std::string_view keyword = {});

  size_t column() const { return column_ + 1; }

 private:
  size_t next_start() const;
  std::string_view take();

  std::string_view line_;
  size_t position_ = 0;
  size_t column_ = 0;
};

// The whole of the text, in that base or in hexadecimal after 0x.
std::optional<u64> parse_number(std::string_view text, int base = 10);

Error expected(std::string_view what, std::string_view found);

}  // namespace margay::console
