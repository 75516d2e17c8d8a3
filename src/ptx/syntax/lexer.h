#pragma once

#include <functional>
#include <string>
#include <string_view>

#include "ptx/syntax/source.h"
#include "support/integers.h"

namespace margay::ptx {

// How deep braces and expressions may nest.
inline constexpr u32 kMaxNesting = 200;

struct Token {
  enum class Kind : u8 {
    End,
    Name,
    Dotted,  // A directive, modifier or selector, with its dot.
    Number,
    String,  // With its quotes.
    Punctuation,
  };
  Kind kind = Kind::End;
  std::string_view text;
};

// Reads tokens on demand. A copy carries on from the same place, which is how bodies and sections
// are put off until they are needed.
class Lexer {
 public:
  explicit Lexer(const Source& source);

  const Source& source() const { return *source_; }
  const Token& peek() const { return token_; }
  Token next();

  bool at(Token::Kind kind) const { return token_.kind == kind; }
  bool at(std::string_view text) const { return token_.text == text; }
  bool accept(std::string_view text);
  void expect(std::string_view text);
  std::string_view expect(Token::Kind kind, std::string_view what);
  std::string expect_string();
  [[noreturn]] void expected(std::string_view what) const;

  // The tokens from here to the next semicolon, on one line.
  std::string statement_text() const;

  // Passes over `{ ... }` without reading tokens. Where a statement in it begins with a directive,
  // `on_directive` is given the rest of the text, and may use `from` to read it.
  void skip_block(const std::function<void(std::string_view rest)>& on_directive);
  Lexer from(std::string_view place) const;

 private:
  const char* skip_blanks(const char* p) const;
  const char* skip_comment(const char* p) const;
  const char* skip_string(const char* p) const;
  void scan(const char* p);

  const Source* source_;
  Token token_;
};

}  // namespace margay::ptx
