#include "gdb/condition/compiler.h"

#include <algorithm>
#include <bit>
#include <cctype>
#include <cstdlib>
#include <limits>

#include "gdb/condition/arithmetic.h"
#include "support/error.h"

namespace margay::gdb::condition {
namespace {

constexpr size_t kMaxLength = 2000;  // This also bounds the recursion.

struct Binary {
  std::string_view symbol;
  u32 precedence;
};

// A symbol comes before any that it starts with.
constexpr Binary kBinaries[] = {
    {"||", 1}, {"&&", 2}, {"==", 6}, {"!=", 6}, {"<=", 7}, {">=", 7},
    {"<<", 8}, {">>", 8}, {"|", 3},  {"^", 4},  {"&", 5},  {"<", 7},
    {">", 7},  {"+", 9},  {"-", 9},  {"*", 10}, {"/", 10}, {"%", 10},
};

constexpr std::pair<std::string_view, Type> kCasts[] = {
    {"(int)", kInt},       {"(unsigned)", {.is_signed = false}},
    {"(long)", kLong},     {"(float)", kFloat},
    {"(double)", kDouble},
};

bool is_in_name(char letter) {
  return std::isalnum(static_cast<u8>(letter)) || letter == '_' || letter == '$';
}

Type type_of_integer(u64 value, bool is_decimal, std::string_view suffix) {
  const bool is_unsigned = suffix.find_first_of("uU") != std::string_view::npos;
  if (suffix.find_first_of("lL") == std::string_view::npos) {
    if (value <= std::numeric_limits<s32>::max() && !is_unsigned) return kInt;
    if (value <= std::numeric_limits<u32>::max() && (is_unsigned || !is_decimal)) {
      return {.is_signed = false};
    }
  }
  return {.size = 8, .is_signed = !is_unsigned && value <= std::numeric_limits<s64>::max()};
}

class Parser {
 public:
  Parser(std::string_view text, const Scope& scope) : rest_(text), scope_(scope) { advance(0); }

  Operand whole() {
    Operand result = binary(0);
    if (!rest_.empty()) fail();
    return result;
  }

 private:
  [[noreturn]] void fail() const { throw Error("margay cannot compile it from `{}` on", rest_); }

  std::string advance(size_t length) {
    std::string token(rest_.substr(0, length));
    rest_.remove_prefix(std::min(rest_.find_first_not_of(" \t", length), rest_.size()));
    return token;
  }

  bool take(std::string_view symbol) {
    return rest_.starts_with(symbol) && !advance(symbol.size()).empty();
  }

  void expect(std::string_view symbol) {
    if (!take(symbol)) fail();
  }

  std::string word() {
    return advance(std::ranges::find_if_not(rest_, is_in_name) - rest_.begin());
  }

  Operand binary(u32 tighter_than) {
    Operand left = unary();
    for (;;) {
      const Binary* next = std::ranges::find_if(
          kBinaries, [&](const Binary& each) { return rest_.starts_with(each.symbol); });
      if (next == std::end(kBinaries) || next->precedence <= tighter_than) return left;
      if (changes_a_variable()) fail();
      take(next->symbol);
      left = apply(next->symbol, std::move(left), binary(next->precedence));
    }
  }

  bool changes_a_variable() const { return rest_.starts_with("++") || rest_.starts_with("--"); }

  Operand unary() {
    if (changes_a_variable()) fail();
    for (const auto& [cast, type] : kCasts) {
      if (take(cast)) return convert(unary(), type);
    }
    if (take("*")) return element(unary(), constant(0, kLong));
    for (const char* symbol : {"!", "~", "-", "+"}) {
      if (take(symbol)) return apply(*symbol, unary());
    }
    return postfix(primary());
  }

  Operand postfix(Operand operand) {
    for (;;) {
      if (take("[")) {
        operand = element(std::move(operand), binary(0));
        expect("]");
      } else if (take(".")) {
        operand = scope_.member(operand, word());
      } else if (take("->")) {
        operand = scope_.member(element(std::move(operand), constant(0, kLong)), word());
      } else {
        return operand;
      }
    }
  }

  Operand element(Operand base, Operand index) const {
    const Type type = scope_.element_of(base.type);
    Operand offset = apply("*", convert(std::move(index), kLong), constant(type.size, kLong));
    return {apply("+", convert(std::move(base), kLong), std::move(offset)).code, type, true};
  }

  Operand primary() {
    if (take("(")) {
      Operand inner = binary(0);
      expect(")");
      return inner;
    }
    if (rest_.empty() || !(is_in_name(rest_[0]) || rest_[0] == '.')) fail();
    if (std::isdigit(static_cast<u8>(rest_[0])) || rest_[0] == '.') return number();
    const std::string name = word();
    if (name == "true" || name == "false" || name == "nullptr")
      return constant(name == "true", kInt);
    return name == "$float" ? widened(primary()) : scope_.variable(name);
  }

  // The extension's $float().
  Operand widened(Operand narrow) const {
    const std::string_view name = scope_.name_of(narrow.type);
    narrow.code.push_back({Op::Load16});
    if (name == "__half") {
      narrow.code.push_back({Op::RealFromHalfBits});
    } else if (name == "__nv_bfloat16") {
      narrow.code.insert(narrow.code.end(),
                         {{Op::Constant8, 16}, {Op::ShiftLeft}, {Op::RealFromFloatBits}});
    } else {
      throw Error("margay compiles $float only for __half and __nv_bfloat16");
    }
    return {std::move(narrow.code), kFloat};
  }

  Operand number() {
    const std::string text(rest_);
    char* integer_end = nullptr;
    char* real_end = nullptr;
    const u64 integer = std::strtoull(text.c_str(), &integer_end, 0);
    const double real = std::strtod(text.c_str(), &real_end);
    const bool is_real = real_end > integer_end;
    const size_t length = std::max(real_end, integer_end) - text.data();
    if (length == 0) fail();
    rest_.remove_prefix(length);

    const std::string suffix = word();
    if (suffix.find_first_not_of(is_real ? "fF" : "uUlL") != std::string::npos) fail();
    if (!is_real) return constant(integer, type_of_integer(integer, text[0] != '0', suffix));
    if (suffix.empty()) return constant(std::bit_cast<u64>(real), kDouble);
    return constant(std::bit_cast<u64>(double{std::strtof(text.c_str(), nullptr)}), kFloat);
  }

  std::string_view rest_;
  const Scope& scope_;
};

}  // namespace

Code compile(std::string_view condition, const Scope& scope) {
  if (condition.size() > kMaxLength) throw Error("it is longer than {} characters", kMaxLength);
  Code code = truth_of(Parser(condition, scope).whole()).code;
  code.push_back({Op::End});
  return code;
}

}  // namespace margay::gdb::condition
