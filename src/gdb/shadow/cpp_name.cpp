#include "gdb/shadow/cpp_name.h"

#include <array>
#include <cctype>

#include "support/demangle.h"

namespace margay::gdb::shadow {
namespace {

// Splits text at each separator that is outside all brackets. A name that starts with the keyword
// `operator` may have any of them in it, so it runs to the end.
std::vector<std::string_view> split(std::string_view text, std::string_view separator) {
  constexpr std::string_view kOperator = "operator";
  std::vector<std::string_view> parts;
  size_t start = 0;
  int brackets = 0;
  int angles = 0;  // Between brackets these may be comparisons, so they are not counted there.
  for (size_t at = 0; at < text.size(); ++at) {
    const char letter = text[at];
    if (letter == '(' || letter == '{' || letter == '[') ++brackets;
    if (letter == ')' || letter == '}' || letter == ']') --brackets;
    if (brackets > 0) continue;
    if (letter == '<') ++angles;
    if (letter == '>') --angles;
    if (angles > 0) continue;

    const std::string_view rest = text.substr(at);
    const bool starts_word = at == 0 || text[at - 1] == ':' || text[at - 1] == ' ';
    if (starts_word && rest.starts_with(kOperator) && rest != kOperator) {
      const unsigned char next = rest[kOperator.size()];
      if (!std::isalnum(next) && next != '_') break;
    }
    if (at >= start && rest.starts_with(separator)) {
      parts.push_back(text.substr(start, at - start));
      start = at + separator.size();
    }
  }
  parts.push_back(text.substr(start));
  return parts;
}

QualifiedName qualified_name(std::string_view text) {
  std::vector<std::string_view> parts = split(text, "::");
  QualifiedName name{.leaf = std::string(parts.back())};
  parts.pop_back();
  for (const std::string_view scope : parts) {
    const bool is_function = scope.ends_with(')') || scope.ends_with(") const");
    if (is_function && scope != kAnonymousNamespace) return {.leaf = name.leaf, .is_local = true};
    name.scopes.emplace_back(scope);
  }
  return name;
}

std::string_view without_declarators(std::string_view text) {
  constexpr std::array<std::string_view, 6> kSuffixes{"const", "volatile", "restrict",
                                                      "*",     "&",        " "};
  for (const std::string_view suffix : kSuffixes) {
    if (!text.ends_with(suffix)) continue;
    const std::string_view rest = text.substr(0, text.size() - suffix.size());
    if (suffix.size() == 1 || rest.ends_with(' ')) return without_declarators(rest);
  }
  return text;
}

// Where the parenthesis that ends the text opens.
size_t opening_parenthesis(std::string_view text) {
  int depth = 0;
  for (size_t at = text.size(); at-- > 0;) {
    if (text[at] == ')') ++depth;
    if (text[at] == '(' && --depth == 0) return at;
  }
  return 0;
}

// Only a template's name has its return type in front.
std::string_view without_return_type(std::string_view name) {
  if (!name.ends_with('>')) return name;
  const std::string_view last = split(name, " ").back();
  return last.starts_with("const::") ? name : last;
}

}  // namespace

std::string QualifiedName::text() const {
  std::string text;
  for (const std::string& scope : scopes) text += scope + "::";
  return text + leaf;
}

Signature signature_of(const std::string& symbol) {
  const std::string demangled = demangle(symbol);
  const std::string_view text = without_declarators(demangled);
  if (!text.ends_with(')')) return {qualified_name(text)};

  const size_t open = opening_parenthesis(text);
  Signature signature{qualified_name(without_return_type(text.substr(0, open)))};
  const std::string_view parameters = text.substr(open + 1, text.size() - open - 2);
  for (const std::string_view parameter : split(parameters, ", ")) {
    if (!parameter.empty()) signature.parameters.emplace_back(parameter);
  }
  return signature;
}

QualifiedName named_type_in(std::string_view type) {
  return qualified_name(without_declarators(type));
}

std::string_view without_arguments(std::string_view leaf) { return leaf.substr(0, leaf.find('<')); }

}  // namespace margay::gdb::shadow
