#pragma once

#include <string>
#include <string_view>
#include <vector>

// The parts of demangled C++ names.
namespace margay::gdb::shadow {

struct QualifiedName {
  std::vector<std::string> scopes;  // Outermost first.
  std::string leaf;
  bool is_local = false;  // Declared inside a function; it is then given no scopes.

  std::string text() const;
};

struct Signature {
  QualifiedName name;
  std::vector<std::string> parameters;
};

inline constexpr std::string_view kAnonymousNamespace = "(anonymous namespace)";

// Of a function, a variable or a type. A symbol that is not mangled is a leaf.
Signature signature_of(const std::string& symbol);

// The class or enumeration in a type such as "ns::Pair<int> const*&".
QualifiedName named_type_in(std::string_view type);

// "Pair" for "Pair<int>".
std::string_view without_arguments(std::string_view leaf);

}  // namespace margay::gdb::shadow
