#include "cli/ocelot_syntax.h"

#include <algorithm>

#include "support/error.h"

namespace margay::cli {
namespace {

constexpr u32 kMaxDepth = 32;

class Parser {
 public:
  explicit Parser(std::string_view text) : rest_(text) {}

  std::vector<Setting> parse() {
    if (rest_.find('\0') != std::string_view::npos) fail("this is not text; save it as UTF-8");
    accept("\xEF\xBB\xBF");
    if (accept("{")) {
      members_until("}", "", 0);
      if (!at_end()) fail("there is more after the closing brace");
    } else {
      while (!at_end()) member("", 0);
    }
    return std::move(settings_);
  }

 private:
  [[noreturn]] void fail(std::string_view what) const { throw Error("{}: {}", line_, what); }

  std::string_view take(size_t count) {
    const std::string_view taken = rest_.substr(0, count);
    for (size_t i = 0; i < taken.size(); ++i) {
      line_ += taken[i] == '\n' || (taken[i] == '\r' && rest_.substr(i + 1, 1) != "\n");
    }
    rest_.remove_prefix(taken.size());
    return taken;
  }

  // Skips white space, commas and comments first, as do the functions that call it.
  bool at_end() {
    while (true) {
      take(rest_.find_first_not_of(" \t\r\n,"));
      if (rest_.starts_with('#') || rest_.starts_with("//")) {
        take(rest_.find_first_of("\r\n"));
      } else if (rest_.starts_with("/*")) {
        const size_t end = rest_.find("*/", 2);
        if (end == std::string_view::npos) fail("this comment is not closed");
        take(end + 2);
      } else if (rest_.starts_with("\xC2\xA0")) {  // Web pages indent with no-break spaces.
        take(2);
      } else {
        return rest_.empty();
      }
    }
  }

  bool accept(std::string_view token) {
    return !at_end() && rest_.starts_with(token) && !take(token.size()).empty();
  }

  std::string quoted(std::string_view closing) {
    std::string text;
    while (!rest_.starts_with(closing)) {
      if (rest_.empty() || rest_[0] == '\n' || rest_[0] == '\r') fail("a quote is not closed");
      // Other backslashes are kept for the kernel filter's regular expression.
      if (rest_.starts_with("\\\\") || rest_.starts_with("\\\"")) take(1);
      text += take(1);
    }
    take(closing.size());
    return text;
  }

  std::string scalar(std::string_view expected, std::string_view ends) {
    if (accept("\"")) return quoted("\"");
    if (accept("'")) return quoted("'");
    if (accept("“")) return quoted("”");
    const std::string_view word = take(std::min(rest_.find_first_of(ends), rest_.find("//")));
    if (word.empty()) fail(fmt::format("expected {}", expected));
    return std::string(word);
  }

  void members_until(std::string_view closing, const std::string& prefix, u32 depth) {
    const u32 opened = line_;
    while (!accept(closing)) {
      if (at_end()) fail(fmt::format("the bracket opened on line {} is not closed", opened));
      if (closing == "}") {
        member(prefix, depth + 1);
      } else {
        value(prefix, depth + 1);
      }
    }
  }

  void member(const std::string& prefix, u32 depth) {
    const std::string key = scalar("a key", " \t\r\n,{}[]#:");
    if (!key.empty() && key.find_first_not_of('.') == std::string::npos) return;  // An ellipsis.
    const u32 line = line_;
    if (!accept(":")) throw Error("{}: expected ':' after '{}'", line, key);
    value(prefix + key, depth);
  }

  void value(const std::string& key, u32 depth) {
    if (depth > kMaxDepth) fail("brackets are nested too deeply");
    if (accept("{")) return members_until("}", key + '.', depth);
    const u32 line = line_;
    if (accept("[")) {
      const size_t before = settings_.size();
      members_until("]", key, depth);
      settings_.resize(before);
      settings_.push_back({key, "", line});
    } else {
      std::string text = scalar("a value", " \t\r\n,{}[]#");
      if (text.ends_with(':')) fail(fmt::format("{} has no value", key));
      settings_.push_back({key, std::move(text), line});
    }
  }

  std::string_view rest_;
  u32 line_ = 1;
  std::vector<Setting> settings_;
};

}  // namespace

std::vector<Setting> parse_ocelot_settings(std::string_view text) { return Parser(text).parse(); }

}  // namespace margay::cli
