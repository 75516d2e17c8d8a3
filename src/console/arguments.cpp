#include "console/arguments.h"

#include <algorithm>
#include <charconv>

namespace margay::console {
namespace {

constexpr std::string_view kSpaces = " \t";
constexpr std::string_view kOperators = "=!<>&";
constexpr std::string_view kPunctuation = "[](),";
constexpr std::string_view kWordEnds = " \t=!<>&[](),";

bool is_among(char c, std::string_view set) { return set.find(c) != std::string_view::npos; }

}  // namespace

size_t Arguments::next_start() const {
  return std::min(line_.find_first_not_of(kSpaces, position_), line_.size());
}

std::string_view Arguments::peek() const {
  const std::string_view rest = line_.substr(next_start());
  if (rest.empty() || is_among(rest[0], kPunctuation)) return rest.substr(0, 1);
  if (is_among(rest[0], kOperators)) return rest.substr(0, rest.find_first_not_of(kOperators));
  return rest.substr(0, rest.find_first_of(kWordEnds));
}

std::string_view Arguments::take() {
  const std::string_view next = peek();
  column_ = next_start();
  position_ = column_ + next.size();
  return next;
}

bool Arguments::at_number() const { return parse_number(peek()).has_value(); }

std::string_view Arguments::word(std::string_view what) {
  const std::string_view next = take();
  if (next.empty()) throw expected(what, next);
  return next;
}

u64 Arguments::number(std::string_view what) {
  const std::string_view next = take();
  if (const auto value = parse_number(next)) return *value;
  throw expected(what, next);
}

std::optional<u64> Arguments::optional_number(std::string_view what) {
  return at_end() ? std::nullopt : std::optional(number(what));
}

bool Arguments::accept(std::string_view word) {
  if (peek() != word) return false;
  take();
  return true;
}

void Arguments::expect(std::string_view word) {
  if (!accept(word)) throw expected(fmt::format("'{}'", word), take());
}

void Arguments::expect_end() {
  if (!at_end()) throw Error("unexpected '{}'", take());
}

std::string_view Arguments::text(std::string_view keyword) {
  const size_t start = next_start();
  position_ = start;
  while (!at_end() && !(peek() == keyword && is_among(line_[next_start() - 1], kSpaces))) take();
  column_ = start;
  return line_.substr(start, position_ - start);
}

std::optional<u64> parse_number(std::string_view text, int base) {
  if (text.starts_with("0x") || text.starts_with("0X")) {
    text.remove_prefix(2);
    base = 16;
  }
  u64 value = 0;
  const auto [end, error] = std::from_chars(text.begin(), text.end(), value, base);
  return error == std::errc{} && end == text.end() ? std::optional(value) : std::nullopt;
}

Error expected(std::string_view what, std::string_view found) {
  return found.empty() ? Error("expected {}", what) : Error("expected {}, not '{}'", what, found);
}

}  // namespace margay::console
