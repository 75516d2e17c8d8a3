#pragma once

#include <initializer_list>
#include <optional>
#include <string_view>
#include <utility>
#include <vector>

#include "support/integers.h"

// An instruction as nvdisasm writes it. Everything here is a view of that text.
namespace margay::sass {

// The words that follow a mnemonic or an operand, each after a dot. A handler takes those that it
// understands, and any that is left makes the instruction one that is not modelled.
class Modifiers {
 public:
  Modifiers() = default;
  explicit Modifiers(std::string_view dotted);

  bool take(std::string_view word);

  // For those that make no difference to what is computed, such as cache hints.
  void ignore(std::initializer_list<std::string_view> words) {
    for (const std::string_view word : words) take(word);
  }

  template <class T>
  using Choices = std::initializer_list<std::pair<std::string_view, T>>;

  // Takes the leftmost that is one of the choices.
  template <class T>
  std::optional<T> pick(Choices<T> choices) {
    for (const std::string_view word : words_) {
      for (const auto& [name, value] : choices) {
        if (name == word && take(word)) return value;
      }
    }
    return std::nullopt;
  }

  const std::vector<std::string_view>& left() const { return words_; }

 private:
  std::vector<std::string_view> words_;
};

enum class File : u8 { General, Uniform, Predicate, UniformPredicate };

struct RegisterName {
  static constexpr u32 kFixed = ~0U;  // RZ, URZ, PT and UPT.

  File file = File::General;
  u32 index = kFixed;

  bool is_fixed() const { return index == kFixed; }
  bool is_predicate() const { return file >= File::Predicate; }
};

// What is between square brackets: R2.64+UR4+0x10.
struct AddressExpression {
  RegisterName general;
  Modifiers modifiers;  // Of the general register.
  RegisterName uniform{File::Uniform};
  s64 offset = 0;
};

struct Operand {
  enum class Kind : u8 { Register, Integer, Number, Constant, Memory, Name };

  Kind kind = Kind::Name;
  std::string_view text;
  bool negated = false;   // -R0
  bool inverted = false;  // ~R0 and !P0
  bool absolute = false;  // |R0|
  Modifiers modifiers;

  RegisterName name;          // Register.
  s64 integer = 0;            // Integer; a Constant's bank.
  double number = 0;          // Number. A NaN has lost its payload.
  AddressExpression address;  // Constant and Memory.

  bool is_predicate() const { return kind == Kind::Register && name.is_predicate(); }
};

struct Statement {
  std::optional<Operand> guard;
  std::string_view mnemonic;
  Modifiers modifiers;
  std::vector<Operand> operands;
};

// Never fails: an operand of a form that is not known is a Name.
Statement parse_statement(std::string_view text);

}  // namespace margay::sass
