#include "ptx/syntax/constant.h"

#include <array>
#include <bit>
#include <charconv>
#include <optional>

#include "ir/operand.h"

namespace margay::ptx {
namespace {

using enum ir::Type;

template <class T, class... Options>
std::optional<T> parse_all(std::string_view text, Options... options) {
  T value{};
  const auto [stop, error] = std::from_chars(text.begin(), text.end(), value, options...);
  return error == std::errc{} && stop == text.end() ? std::optional(value) : std::nullopt;
}

Constant from_double(double value) { return {F64, std::bit_cast<u64>(value)}; }
Constant from_bool(bool value) { return {S64, value ? 1U : 0U}; }

double to_double(Constant c) {
  if (c.type == F32) return std::bit_cast<float>(static_cast<u32>(c.bits));
  if (c.type == F64) return std::bit_cast<double>(c.bits);
  return c.type == S64 ? static_cast<double>(static_cast<s64>(c.bits))
                       : static_cast<double>(c.bits);
}

std::optional<Constant> parse_integer(std::string_view text, int base) {
  const bool marked_unsigned = text.ends_with('U');
  if (marked_unsigned) text.remove_suffix(1);
  const auto bits = parse_all<u64>(text, base);
  if (!bits) return std::nullopt;
  return Constant{marked_unsigned || *bits >> 63 != 0 ? U64 : S64, *bits};
}

std::optional<Constant> parse_float_bits(std::string_view digits, ir::Type type) {
  const auto bits = parse_all<u64>(digits, 16);
  if (!bits || digits.size() != size_t{2} * size_of(type)) return std::nullopt;
  return Constant{type, *bits};
}

std::optional<Constant> parse_number(std::string_view text) {
  const bool leading_zero = text.size() > 1 && text[0] == '0';
  switch (leading_zero ? text[1] | 0x20 : 0) {
    case 'x': return parse_integer(text.substr(2), 16);
    case 'b': return parse_integer(text.substr(2), 2);
    case 'f': return parse_float_bits(text.substr(2), F32);
    case 'd': return parse_float_bits(text.substr(2), F64);
    default: break;
  }
  if (const auto integer = parse_integer(text, leading_zero ? 8 : 10)) return integer;
  if (text.find_first_of(".eE") == std::string_view::npos) return std::nullopt;
  const auto real = parse_all<double>(text);
  return real ? std::optional(from_double(*real)) : std::nullopt;
}

// C's precedences; zero for anything that is not a binary operator.
int precedence_of(const Token& token) {
  static constexpr std::array<std::pair<std::string_view, int>, 18> kOperators{{{"*", 10},
                                                                                {"/", 10},
                                                                                {"%", 10},
                                                                                {"+", 9},
                                                                                {"-", 9},
                                                                                {"<<", 8},
                                                                                {">>", 8},
                                                                                {"<", 7},
                                                                                {">", 7},
                                                                                {"<=", 7},
                                                                                {">=", 7},
                                                                                {"==", 6},
                                                                                {"!=", 6},
                                                                                {"&", 5},
                                                                                {"^", 4},
                                                                                {"|", 3},
                                                                                {"&&", 2},
                                                                                {"||", 1}}};
  if (token.text == ",") return 0;  // Tables of initial values are long.
  for (const auto& [text, precedence] : kOperators) {
    if (text == token.text) return precedence;
  }
  return 0;
}

template <class T>
std::optional<Constant> compare(std::string_view op, T a, T b) {
  if (op == "<") return from_bool(a < b);
  if (op == ">") return from_bool(a > b);
  if (op == "<=") return from_bool(a <= b);
  if (op == ">=") return from_bool(a >= b);
  if (op == "==") return from_bool(a == b);
  if (op == "!=") return from_bool(a != b);
  return std::nullopt;
}

std::optional<Constant> apply_to_floats(std::string_view op, double a, double b) {
  if (op == "+") return from_double(a + b);
  if (op == "-") return from_double(a - b);
  if (op == "*") return from_double(a * b);
  if (op == "/") return from_double(a / b);
  return compare(op, a, b);
}

std::optional<Constant> apply_to_integers(std::string_view op, Constant a, Constant b) {
  const ir::Type common = a.type == U64 || b.type == U64 ? U64 : S64;
  const auto exact = [](Constant c, ir::Type type) {
    return type == S64 ? s128{static_cast<s64>(c.bits)} : s128{c.bits};
  };
  const u64 distance = std::min<u64>(b.bits, 64);
  if ((op == "/" || op == "%") && b.bits == 0) return std::nullopt;
  if (op == "+") return Constant{common, a.bits + b.bits};
  if (op == "-") return Constant{common, a.bits - b.bits};
  if (op == "*") return Constant{common, a.bits * b.bits};
  if (op == "/") return Constant{common, static_cast<u64>(exact(a, common) / exact(b, common))};
  if (op == "%") return Constant{S64, a.bits % b.bits};
  if (op == "<<") return Constant{a.type, static_cast<u64>(u128{a.bits} << distance)};
  if (op == ">>") return Constant{a.type, static_cast<u64>(exact(a, a.type) >> distance)};
  if (op == "&") return Constant{common, a.bits & b.bits};
  if (op == "^") return Constant{common, a.bits ^ b.bits};
  if (op == "|") return Constant{common, a.bits | b.bits};
  if (op == "&&") return from_bool(a.bits != 0 && b.bits != 0);
  if (op == "||") return from_bool(a.bits != 0 || b.bits != 0);
  return compare(op, exact(a, common), exact(b, common));
}

Constant read_expression(Lexer& lexer, u32 depth);

Constant read_unary(Lexer& lexer, u32 depth) {
  if (lexer.at(Token::Kind::Number)) return read_number(lexer);
  const std::string_view op = lexer.peek().text;
  if (depth > kMaxNesting) lexer.source().fail(op, "this expression is nested too deeply");
  if (lexer.accept("WARP_SZ")) return {S64, ir::kWarpSize};
  if (lexer.accept("+")) return read_unary(lexer, depth + 1);
  if (lexer.accept("-")) {
    const Constant c = read_unary(lexer, depth + 1);
    return {c.type, is_float(c.type) ? c.bits ^ u64{1} << (8 * size_of(c.type) - 1) : 0 - c.bits};
  }
  if (lexer.accept("!")) return from_bool(read_unary(lexer, depth + 1).bits == 0);
  if (lexer.accept("~")) return {U64, ~read_unary(lexer, depth + 1).bits};
  if (!lexer.accept("(")) lexer.expected("a number");
  if (lexer.at(".s64") || lexer.at(".u64")) {
    const ir::Type type = lexer.next().text == ".s64" ? S64 : U64;
    lexer.expect(")");
    return {type, read_unary(lexer, depth + 1).bits};
  }
  const Constant inner = read_expression(lexer, depth + 1);
  lexer.expect(")");
  return inner;
}

Constant read_binary(Lexer& lexer, int weakest, u32 depth) {
  Constant left = read_unary(lexer, depth);
  for (int precedence = 0; (precedence = precedence_of(lexer.peek())) >= weakest;) {
    const std::string_view op = lexer.next().text;
    const Constant right = read_binary(lexer, precedence + 1, depth + 1);
    const auto result = is_float(left.type) || is_float(right.type)
                            ? apply_to_floats(op, to_double(left), to_double(right))
                            : apply_to_integers(op, left, right);
    if (!result) lexer.source().fail(op, "'{}' has no value for these operands", op);
    left = *result;
  }
  return left;
}

Constant read_expression(Lexer& lexer, u32 depth) {
  const Constant condition = read_binary(lexer, 1, depth);
  if (!lexer.accept("?")) return condition;
  const Constant first = read_expression(lexer, depth + 1);
  lexer.expect(":");
  const Constant second = read_expression(lexer, depth + 1);
  return condition.bits != 0 ? first : second;
}

}  // namespace

u64 Constant::bits_as(ir::Type wanted) const {
  if (wanted == Pred) return bits != 0 ? ~0U : 0;
  if (wanted == F32 || (is_float(type) && size_of(wanted) == 4)) {
    return type == F32 ? bits : std::bit_cast<u32>(static_cast<float>(to_double(*this)));
  }
  return wanted == F64 && type != F64 ? std::bit_cast<u64>(to_double(*this)) : bits;
}

Constant read_number(Lexer& lexer) {
  const std::string_view text = lexer.expect(Token::Kind::Number, "a number");
  const auto number = parse_number(text);
  if (!number) lexer.source().fail(text, "this number is malformed or too large");
  return *number;
}

Constant read_constant(Lexer& lexer) { return read_expression(lexer, 0); }

s64 read_integer(Lexer& lexer) {
  const std::string_view at = lexer.peek().text;
  const Constant constant = read_constant(lexer);
  if (is_float(constant.type)) lexer.source().fail(at, "expected an integer");
  return static_cast<s64>(constant.bits);
}

u64 read_count(Lexer& lexer, u64 limit) {
  const std::string_view at = lexer.peek().text;
  const Constant count = read_number(lexer);
  if (is_float(count.type) || count.bits > limit) {
    lexer.source().fail(at, "expected a whole number of at most {}", limit);
  }
  return count.bits;
}

s64 read_addend(Lexer& lexer) { return lexer.at("+") || lexer.at("-") ? read_integer(lexer) : 0; }

}  // namespace margay::ptx
