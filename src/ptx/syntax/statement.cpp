#include "ptx/syntax/statement.h"

namespace margay::ptx {
namespace {

using Kind = Operand::Kind;

Operand read_operand(Lexer& lexer, u32 depth);

bool at_name(const Lexer& lexer) { return lexer.at(Token::Kind::Name) && !lexer.at("WARP_SZ"); }

bool at_negated_name(Lexer lexer) {
  return (lexer.accept("!") || lexer.accept("-")) && at_name(lexer);
}

std::vector<Operand> read_operands(Lexer& lexer, std::string_view closer, u32 depth) {
  std::vector<Operand> operands;
  if (lexer.accept(closer)) return operands;
  do {
    operands.push_back(read_operand(lexer, depth));
  } while (lexer.accept(","));
  if (!lexer.accept(closer)) lexer.expected(fmt::format("',' or '{}'", closer));
  return operands;
}

Operand read_name(Lexer& lexer) {
  Operand operand{.at = lexer.peek().text};
  operand.negated = lexer.accept("!") || lexer.accept("-");
  operand.name = lexer.expect(Token::Kind::Name, "a name");
  if (lexer.at(Token::Kind::Dotted)) operand.selector = lexer.next().text;
  return operand;
}

Operand read_address(Lexer& lexer, u32 depth) {
  Operand address = at_name(lexer) ? read_name(lexer) : Operand{.at = lexer.peek().text};
  address.kind = Kind::Address;
  address.offset = address.name.empty() ? read_integer(lexer) : read_addend(lexer);
  if (lexer.accept(",")) {
    address.elements = read_operands(lexer, "]", depth);
  } else {
    lexer.expect("]");
  }
  lexer.accept(".unified");
  return address;
}

Operand read_simple_operand(Lexer& lexer, u32 depth) {
  const std::string_view at = lexer.peek().text;
  if (lexer.accept("[")) return read_address(lexer, depth);
  if (lexer.accept("{")) {
    return {.kind = Kind::Vector, .at = at, .elements = read_operands(lexer, "}", depth)};
  }
  if (!at_name(lexer) && !at_negated_name(lexer)) {
    if (lexer.at(";") || lexer.at(",")) lexer.expected("an operand");
    return {.kind = Kind::Constant, .at = at, .constant = read_constant(lexer)};
  }
  Operand operand = read_name(lexer);
  if (lexer.accept("[")) {
    operand.kind = Kind::Element;
    operand.elements = read_operands(lexer, "]", depth);
  }
  operand.offset = read_addend(lexer);
  return operand;
}

Operand read_operand(Lexer& lexer, u32 depth) {
  constexpr u32 kDeepest = 4;
  if (depth > kDeepest) lexer.source().fail(lexer.peek().text, "operands are nested too deeply");
  Operand first = read_simple_operand(lexer, depth + 1);
  if (!lexer.accept("|")) return first;
  return {.kind = Kind::Pair, .at = first.at, .elements = {first, read_name(lexer)}};
}

// Only in a call does a parenthesis open a list and not an expression.
std::vector<Operand> read_call_operands(Lexer& lexer) {
  std::vector<Operand> operands;
  do {
    const std::string_view at = lexer.peek().text;
    operands.push_back(
        lexer.accept("(")
            ? Operand{.kind = Kind::List, .at = at, .elements = read_operands(lexer, ")", 1)}
            : read_name(lexer));
  } while (lexer.accept(","));
  lexer.expect(";");
  return operands;
}

}  // namespace

Statement read_statement(Lexer& lexer) {
  Statement statement{.text = lexer.statement_text()};
  if (lexer.accept("@")) statement.guard = read_name(lexer);
  statement.mnemonic = lexer.expect(Token::Kind::Name, "an instruction");
  while (lexer.at(Token::Kind::Dotted)) statement.modifiers.push_back(lexer.next().text);
  statement.operands =
      statement.mnemonic == "call" ? read_call_operands(lexer) : read_operands(lexer, ";", 0);
  return statement;
}

}  // namespace margay::ptx
