#pragma once

#include <optional>
#include <span>
#include <string_view>
#include <vector>

#include "ir/builder.h"
#include "sass/module.h"
#include "sass/registers.h"
#include "sass/statement.h"

namespace margay::sass {

using ir::kZero;
using ir::NotModelled;
using ir::Opcode;
using ir::Row;
using ir::Type;
using ir::Value;

// An operand with its sign or complement still to be applied, which sums can do more cheaply.
struct Term {
  Value value;
  bool negated = false;
  bool inverted = false;
};

// What a handler works with: the builder, and the instruction that it is to lower.
//
// A handler takes the operands from left to right. Everything here throws NotModelled for a form
// that it does not expect, and so does finish() for anything that was not taken.
class Lowering : public ir::Builder {
 public:
  Lowering(const Module& module, ir::FunctionId function, bool shares_registers);

  const Module& module() const { return module_; }
  u32 arch() const { return module_.arch; }
  const ir::Function& function() const { return module_.functions[function_]; }
  const Placement& placement() const { return module_.cubin().placement(function_); }
  const CodeSection& section() const { return *placement().section; }
  Registers& registers() { return registers_; }

  // ---- The instruction ----

  void start(Statement statement, u32 offset);
  void finish() const;

  u32 offset() const { return offset_; }  // In the section.
  const Patch* patch() const;

  Modifiers& modifiers() { return statement_.modifiers; }
  bool has(std::string_view modifier) { return modifiers().take(modifier); }

  template <class T>
  T pick(Modifiers::Choices<T> choices, T otherwise) {
    return modifiers().pick(choices).value_or(otherwise);
  }
  template <class T>
  T pick(Modifiers::Choices<T> choices) {
    if (const std::optional<T> choice = modifiers().pick(choices)) return *choice;
    refuse_modifiers();
  }
  [[noreturn]] void refuse_modifiers() const;

  // ---- Operands ----

  size_t operands_left() const { return statement_.operands.size() - next_; }
  bool next_is(Operand::Kind kind) const { return operands_left() > 0 && upcoming().kind == kind; }
  bool next_is_predicate() const { return operands_left() > 0 && upcoming().is_predicate(); }

  Operand& peek();  // To take its modifiers before its value is read.
  Operand& take(Operand::Kind kind);
  std::string_view name() { return take(Operand::Kind::Name).text; }
  s64 immediate() { return take(Operand::Kind::Integer).integer; }
  [[noreturn]] static void refuse_operand(const Operand& operand);

  // RZ and PT come back as kZero: the result is not wanted.
  Row result() { return results(1)[0]; }
  Value result(Type type);
  std::vector<Row> results(u32 count);
  Row predicate_result();
  Row optional_predicate_result() { return next_is_predicate() ? predicate_result() : kZero; }

  // Integers, from registers, constant banks or immediates.
  Term term(Type type = Type::U32);
  Value value_of(const Term& term, Type type = Type::U32);
  Value integer(Type type) { return value_of(term(type), type); }
  Row word() { return integer(Type::U32).low; }
  std::vector<Row> words(u32 count);  // Consecutive registers.

  Row predicate();
  ir::Guard condition();  // The same, with its negation still to be applied.

  // F32, F64, or a pair of halves. Any absolute value has been applied.
  Term real_term(Type type);
  Value signed_value(const Term& term, Type type);
  Value real(Type type) { return signed_value(real_term(type), type); }

  // ---- Values that do not come from operands ----

  Value address_of(const Reference& reference);
  Row special(ir::Special which);
  bool is_true(Row row) const { return constant_in(row) == ~0U; }
  void select(Type type, Value result, Value a, Value b, Row first);

  // The lanes that a WARPSYNC has just gathered, for the collectives that follow it.
  std::optional<Row> gathered;

 private:
  const Operand& upcoming() const { return statement_.operands[next_]; }
  Value read(Operand& operand, u32 bytes);
  Value read_immediate(const Operand& operand, u32 bytes);
  Value read_number(const Operand& operand, Type type);
  Value with_sign_changed(Opcode change, Type type, Value value);

  const Module& module_;
  ir::FunctionId function_;
  Registers registers_;
  Statement statement_;
  size_t next_ = 0;
  u32 offset_ = 0;
};

// A mnemonic and its handler. One with a U in front is the same, on the uniform datapath.
struct Form {
  std::string_view mnemonic;
  void (*lower)(Lowering&);
};

}  // namespace margay::sass
