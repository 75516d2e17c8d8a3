#include "ptx/syntax/section.h"

#include "ptx/syntax/constant.h"
#include "ptx/syntax/names.h"

namespace margay::ptx {
namespace {

u64 read_item(Lexer& lexer, Section& section, u8 size) {
  if (!lexer.at(Token::Kind::Name) && !lexer.at(Token::Kind::Dotted)) return read_integer(lexer);
  Reference reference{section.bytes.size(), size, std::string(lexer.next().text)};
  if (Lexer rest = lexer; rest.accept("-") && rest.at(Token::Kind::Name)) {
    reference.subtracted = rest.next().text;
    lexer = rest;
  }
  reference.addend = read_addend(lexer);
  section.references.push_back(std::move(reference));
  return 0;
}

}  // namespace

Section read_section(Lexer lexer) {
  Section section{.name = std::string(lexer.next().text)};
  lexer.expect("{");
  while (!lexer.accept("}")) {
    if (lexer.at(Token::Kind::Name)) {
      section.labels.emplace(lexer.next().text, section.bytes.size());
      lexer.expect(":");
      continue;
    }
    const auto size =
        look_up<u8>({{".b8", 1}, {".b16", 2}, {".b32", 4}, {".b64", 8}}, lexer.peek().text);
    if (!size) lexer.expected("a label, or data such as .b8");
    do {
      lexer.next();
      const u64 bits = read_item(lexer, section, *size);
      for (u32 i = 0; i < *size; ++i)
        section.bytes.push_back(static_cast<std::byte>(bits >> 8 * i));
    } while (lexer.at(","));
  }
  return section;
}

}  // namespace margay::ptx
