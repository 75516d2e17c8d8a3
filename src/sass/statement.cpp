#include "sass/statement.h"

#include <algorithm>
#include <array>
#include <charconv>
#include <limits>

namespace margay::sass {
namespace {

bool skip(std::string_view& text, std::string_view prefix) {
  if (!text.starts_with(prefix)) return false;
  text.remove_prefix(prefix.size());
  return true;
}

// Takes what comes before the first of the delimiters, which stays.
std::string_view take_until(std::string_view& text, std::string_view delimiters) {
  const std::string_view taken = text.substr(0, text.find_first_of(delimiters));
  text.remove_prefix(taken.size());
  return taken;
}

template <class T, class... Base>
std::optional<T> parse_whole(std::string_view text, Base... base) {
  T value{};
  const auto [end, error] = std::from_chars(text.begin(), text.end(), value, base...);
  return error == std::errc() && end == text.end() ? std::optional(value) : std::nullopt;
}

std::optional<s64> parse_integer(std::string_view text) {
  const bool negative = skip(text, "-");
  const std::optional<u64> size = skip(text, "0x") ? parse_whole<u64>(text, 16) : std::nullopt;
  if (!size) return std::nullopt;
  return static_cast<s64>(negative ? 0 - *size : *size);
}

std::optional<double> parse_number(std::string_view text) {
  if (text.ends_with("NAN")) return std::numeric_limits<double>::quiet_NaN();
  skip(text, "+");
  return parse_whole<double>(text);
}

std::optional<RegisterName> parse_register(std::string_view text) {
  constexpr std::array<std::pair<std::string_view, File>, 4> kFiles{
      {{"R", File::General},
       {"UR", File::Uniform},
       {"P", File::Predicate},
       {"UP", File::UniformPredicate}}};
  for (const auto& [prefix, file] : kFiles) {
    if (!skip(text, prefix)) continue;
    RegisterName name{file};
    if (text == (name.is_predicate() ? "T" : "Z")) return name;
    const std::optional<u8> index = parse_whole<u8>(text, 10);
    return index ? std::optional(RegisterName{file, *index}) : std::nullopt;
  }
  return std::nullopt;
}

// Takes "[...]" off the front.
std::optional<AddressExpression> take_address(std::string_view& text) {
  if (!skip(text, "[")) return std::nullopt;
  AddressExpression address;
  for (std::string_view terms = take_until(text, "]"); !terms.empty(); skip(terms, "+")) {
    std::string_view term = take_until(terms, "+");
    const std::string_view word = take_until(term, ".");
    const std::optional<RegisterName> name = parse_register(word);
    const std::optional<s64> offset = parse_integer(word);
    if (name && name->file == File::General) {
      address.general = *name;
      address.modifiers = Modifiers(term);
    } else if (name && name->file == File::Uniform && term.empty()) {
      address.uniform = *name;
    } else if (offset && term.empty()) {
      address.offset = *offset;
    } else {
      return std::nullopt;
    }
  }
  return skip(text, "]") ? std::optional(address) : std::nullopt;
}

// Takes a register, a constant or a memory reference off the front.
bool take_place(std::string_view& text, Operand& operand) {
  if (skip(text, "desc")) {
    // A descriptor holds only cache policy.
    if (!take_address(text)) return false;
  } else if (skip(text, "c")) {
    const std::optional<AddressExpression> bank = take_address(text);
    if (!bank) return false;
    operand.kind = Operand::Kind::Constant;
    operand.integer = bank->offset;
    skip(text, " ");
  } else if (!text.starts_with('[')) {
    const std::optional<RegisterName> name = parse_register(take_until(text, ".|"));
    operand.kind = Operand::Kind::Register;
    operand.name = name.value_or(RegisterName());
    return name.has_value();
  }
  if (operand.kind != Operand::Kind::Constant) operand.kind = Operand::Kind::Memory;
  const std::optional<AddressExpression> address = take_address(text);
  if (address) operand.address = *address;
  return address.has_value();
}

Operand parse_operand(const std::string_view text) {
  if (const std::optional<s64> integer = parse_integer(text)) {
    return {.kind = Operand::Kind::Integer, .text = text, .integer = *integer};
  }
  if (const std::optional<double> number = parse_number(text)) {
    return {.kind = Operand::Kind::Number, .text = text, .number = *number};
  }
  Operand operand{.text = text};
  std::string_view rest = text;
  operand.negated = skip(rest, "-");
  operand.inverted = skip(rest, "~") || skip(rest, "!");
  operand.absolute = skip(rest, "|");
  if (!take_place(rest, operand)) return {.text = text};
  operand.modifiers = Modifiers(rest);
  operand.modifiers.ignore({"reuse"});
  return operand;
}

// Operands are parted by commas or spaces, but a constant may have a space after its bank.
std::string_view take_word(std::string_view& text) {
  size_t end = text.find_first_of(", ");
  if (end != std::string_view::npos && text.substr(end).starts_with(" [")) {
    if (text.substr(0, end).ends_with(']')) end = text.find_first_of(", ", end + 1);
  }
  const std::string_view word = text.substr(0, end);
  text.remove_prefix(std::min(text.find_first_not_of(", ", word.size()), text.size()));
  return word;
}

}  // namespace

Modifiers::Modifiers(std::string_view dotted) {
  while (!dotted.empty()) {
    // The bar that closes an absolute value may come before them or after.
    if (!skip(dotted, ".") && !skip(dotted, "|")) words_.push_back(take_until(dotted, ".|"));
  }
}

bool Modifiers::take(std::string_view word) {
  const auto found = std::ranges::find(words_, word);
  if (found == words_.end()) return false;
  words_.erase(found);
  return true;
}

Statement parse_statement(std::string_view text) {
  Statement statement;
  if (skip(text, "@")) statement.guard = parse_operand(take_word(text));
  std::string_view opcode = take_word(text);
  statement.mnemonic = take_until(opcode, ".");
  statement.modifiers = Modifiers(opcode);
  while (!text.empty()) statement.operands.push_back(parse_operand(take_word(text)));
  return statement;
}

}  // namespace margay::sass
