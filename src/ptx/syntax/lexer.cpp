#include "ptx/syntax/lexer.h"

#include <cstring>

// The scanning here relies on the zero that ends a std::string.
namespace margay::ptx {
namespace {

using enum Token::Kind;

constexpr std::string_view kByteOrderMark = "\xef\xbb\xbf";
constexpr size_t kLongestQuote = 40;

bool is_digit(char c) { return c >= '0' && c <= '9'; }
bool is_letter(char c) { return (c | 0x20) >= 'a' && (c | 0x20) <= 'z'; }
bool is_word(char c) { return is_letter(c) || is_digit(c) || c == '_' || c == '$'; }
bool is_blank(char c) { return c == ' ' || (c >= '\t' && c <= '\r'); }

const char* skip_word(const char* p) {
  while (is_word(*p)) ++p;
  return p;
}

const char* skip_digits(const char* p) {
  while (is_digit(*p)) ++p;
  return p;
}

const char* skip_number(const char* p) {
  p = skip_digits(p);
  if (*p == '.') p = skip_digits(p + 1);
  if ((*p == 'e' || *p == 'E') && (p[1] == '+' || p[1] == '-')) p += 2;
  return skip_word(p);
}

// As in .L2::cache_hint.
const char* skip_dotted(const char* p) {
  p = skip_word(p + 1);
  while (p[0] == ':' && p[1] == ':') p = skip_word(p + 2);
  return p;
}

size_t punctuation_length(const char* p) {
  const bool doubled = p[1] == p[0] && std::strchr("<>=&|", *p) != nullptr;
  return doubled || (p[1] == '=' && std::strchr("<>!", *p) != nullptr) ? 2 : 1;
}

bool starts_statement(const char* p) {
  while (p[-1] == ' ' || p[-1] == '\t') --p;
  return p[-1] == '\n' || p[-1] == ';' || p[-1] == '{' || p[-1] == '}' || p[-1] == '/' ||
         p[-1] == ':';
}

}  // namespace

Lexer::Lexer(const Source& source) : source_(&source) {
  scan(source.text.data() + (source.text.starts_with(kByteOrderMark) ? kByteOrderMark.size() : 0));
}

Lexer Lexer::from(std::string_view place) const {
  Lexer copy = *this;
  copy.scan(place.begin());
  return copy;
}

Token Lexer::next() {
  const Token token = token_;
  scan(token.text.data() + token.text.size());
  return token;
}

bool Lexer::accept(std::string_view text) {
  if (!at(text)) return false;
  next();
  return true;
}

void Lexer::expect(std::string_view text) {
  if (!accept(text)) expected(fmt::format("'{}'", text));
}

std::string_view Lexer::expect(Token::Kind kind, std::string_view what) {
  if (!at(kind)) expected(what);
  return next().text;
}

std::string Lexer::expect_string() {
  const std::string_view quoted = expect(String, "a string");
  std::string text;
  for (size_t i = 1; i + 1 < quoted.size(); ++i) {
    if (quoted[i] != '\\') {
      text += quoted[i];
    } else if (!is_digit(quoted[++i])) {
      text += quoted[i];
    } else {
      int octal = 0;
      for (const size_t end = i + 3; i < end && is_digit(quoted[i]); ++i) {
        octal = 8 * octal + quoted[i] - '0';
      }
      text += static_cast<char>(octal);
      --i;
    }
  }
  return text;
}

void Lexer::expected(std::string_view what) const {
  if (at(End)) source_->fail(token_.text, "expected {}, but the text ends", what);
  source_->fail(token_.text, "expected {}, not '{}'", what, token_.text.substr(0, kLongestQuote));
}

std::string Lexer::statement_text() const {
  std::string text;
  const char* end = token_.text.data();
  for (Lexer rest = *this; !rest.at(";") && !rest.at(End);) {
    const std::string_view token = rest.next().text;
    if (token.data() != end && !text.ends_with('(') && token != ")" && token != ",") text += ' ';
    text += token;
    end = token.data() + token.size();
  }
  return text;
}

void Lexer::skip_block(const std::function<void(std::string_view)>& on_directive) {
  if (!at("{")) expected("'{'");
  const char* const end = source_->text.data() + source_->text.size();
  const char* p = token_.text.data() + 1;
  for (u32 depth = 1; depth > 0;) {
    p += std::strcspn(p, on_directive ? "{}/\"." : "{}/\"");
    switch (*p) {
      case '{': ++depth; break;
      case '}': --depth; break;
      case '"': p = skip_string(p) - 1; break;
      case '/': p = std::max(p, skip_comment(p) - 1); break;
      case '.':
        if (starts_statement(p)) on_directive({p, end});
        break;
      default: source_->fail(token_.text, "this '{{' is never closed");
    }
    ++p;
  }
  scan(p);
}

const char* Lexer::skip_comment(const char* p) const {
  if (p[0] != '/') return p;
  if (p[1] == '/') return p + std::strcspn(p, "\n");
  if (p[1] != '*') return p;
  const char* const end = std::strstr(p + 2, "*/");
  if (end == nullptr) source_->fail({p, 2}, "this comment is never closed");
  return end + 2;
}

const char* Lexer::skip_blanks(const char* p) const {
  for (const char* start = nullptr; p != start; p = skip_comment(p)) {
    while (is_blank(*p)) ++p;
    start = p;
  }
  return p;
}

const char* Lexer::skip_string(const char* p) const {
  for (const char* q = p + 1; *q != '\0' && *q != '\n'; ++q) {
    if (*q == '"') return q + 1;
    if (*q == '\\' && q[1] != '\0') ++q;
  }
  source_->fail({p, 1}, "this string is never closed");
}

void Lexer::scan(const char* p) {
  p = skip_blanks(p);
  const auto found = [&](Token::Kind kind, const char* end) { token_ = {kind, {p, end}}; };
  if (*p == '\0') {  // As for the driver, a zero ends the text.
    found(End, p);
  } else if (is_digit(*p) || (*p == '.' && is_digit(p[1]) && !is_letter(*skip_digits(p + 1)))) {
    found(Number, skip_number(p));
  } else if (is_word(*p) || (*p == '%' && is_word(p[1]))) {
    found(Name, skip_word(p + 1));
  } else if (*p == '.' && is_word(p[1])) {
    found(Dotted, skip_dotted(p));
  } else if (*p == '"') {
    found(String, skip_string(p));
  } else if (*p > ' ' && *p <= '~') {
    found(Punctuation, p + punctuation_length(p));
  } else {
    source_->fail({p, 1}, "unexpected byte {:#04x}", static_cast<u8>(*p));
  }
}

}  // namespace margay::ptx
