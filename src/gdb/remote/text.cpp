#include "gdb/remote/text.h"

#include <algorithm>
#include <charconv>
#include <cstring>

namespace margay::gdb {

std::string to_hex(std::string_view bytes) {
  static constexpr std::string_view kDigits = "0123456789abcdef";
  std::string digits;
  digits.reserve(2 * bytes.size());
  for (const u8 byte : bytes) digits += {kDigits[byte >> 4], kDigits[byte & 15]};
  return digits;
}

std::string from_hex(std::string_view digits) {
  std::string bytes(digits.size() / 2, '\0');
  for (size_t i = 0; i < bytes.size(); ++i) {
    bytes[i] = static_cast<char>(Cursor(digits.substr(2 * i, 2)).number());
  }
  return bytes;
}

std::string word_to_hex(u64 word) {
  return to_hex({reinterpret_cast<const char*>(&word), sizeof word});
}

u64 word_from_hex(std::string_view digits) {
  const std::string bytes = from_hex(digits);
  u64 word = 0;
  std::memcpy(&word, bytes.data(), std::min(bytes.size(), sizeof word));
  return word;
}

std::string unescape(std::string_view data) {
  std::string bytes;
  for (Cursor cursor(data); !cursor.at_end();) {
    bytes += cursor.take("}") ? static_cast<char>(cursor.letter() ^ 0x20) : cursor.letter();
  }
  return bytes;
}

bool Cursor::take(std::string_view prefix) {
  if (!rest_.starts_with(prefix)) return false;
  rest_.remove_prefix(prefix.size());
  return true;
}

char Cursor::letter() {
  if (at_end()) return '\0';
  const char first = rest_.front();
  rest_.remove_prefix(1);
  return first;
}

std::string_view Cursor::field(char separator) {
  const std::string_view text = rest_.substr(0, rest_.find(separator));
  rest_.remove_prefix(text.size());
  letter();
  return text;
}

u64 Cursor::number() {
  const bool negative = take("-");
  u64 value = 0;
  const char* end = std::from_chars(rest_.data(), rest_.data() + rest_.size(), value, 16).ptr;
  rest_.remove_prefix(end - rest_.data());
  letter();
  return negative ? -value : value;
}

}  // namespace margay::gdb
