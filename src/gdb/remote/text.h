#pragma once

#include <string>
#include <string_view>

#include "support/integers.h"

// The pieces that packets of gdb's remote protocol are made of.
namespace margay::gdb {

inline constexpr const char* kOk = "OK";
inline constexpr const char* kFailed = "E01";

std::string to_hex(std::string_view bytes);
std::string from_hex(std::string_view digits);

// A register's contents, lowest byte first.
std::string word_to_hex(u64 word);
u64 word_from_hex(std::string_view digits);

// The data of a binary packet, such as X.
std::string unescape(std::string_view data);

// Reads a packet from left to right.
class Cursor {
 public:
  explicit Cursor(std::string_view text) : rest_(text) {}

  bool at_end() const { return rest_.empty(); }
  std::string_view rest() const { return rest_; }

  // Moves past the prefix, if it is there.
  bool take(std::string_view prefix);
  char letter();

  // Both also move past the separator that follows. Numbers are hexadecimal, and -1 is one.
  std::string_view field(char separator);
  u64 number();

 private:
  std::string_view rest_;
};

}  // namespace margay::gdb
