#pragma once

#include <span>

#include "ptx/routine.h"

namespace margay::ptx {

using ir::kZero;
using ir::NotModelled;
using ir::Opcode;
using ir::Row;
using ir::Space;
using ir::Type;
using ir::Value;

// One instruction, as its handler sees it. The handler takes the modifiers that it knows, and then
// reads operands. Whatever it leaves makes the instruction unsupported, so nothing is ignored.
class Context {
 public:
  Context(Routine& routine, const Statement& statement);

  Routine& routine;
  ir::Builder& code;

  // ---- Modifiers ----

  bool take(std::string_view modifier);
  void require(std::string_view modifier);

  template <class T>
  std::optional<T> take(Names<T> names) {
    for (auto modifier = modifiers_.begin(); modifier != modifiers_.end(); ++modifier) {
      if (const auto value = look_up(names, *modifier)) {
        modifiers_.erase(modifier);
        return value;
      }
    }
    return std::nullopt;
  }

  template <class T>
  T require(Names<T> names) {
    if (const auto value = take(names)) return *value;
    refuse_form();
  }

  Type type() { return require(kTypes); }  // The first one that is left.
  Type type_among(std::initializer_list<Type> allowed);
  u32 vector_length() { return take(kVectorLengths).value_or(1); }

  // For those that change no result, such as cache hints.
  void allow(std::initializer_list<std::string_view> modifiers);

  [[noreturn]] void refuse_form() const;

  // ---- Operands ----

  size_t operand_count() const { return statement_.operands.size(); }
  const Operand& operand(size_t index);

  Value source(const Operand& operand, Type type);
  Value source(size_t index, Type type) { return source(operand(index), type); }
  std::vector<Value> sources(size_t count, Type type);  // Those that follow the result.
  Row word(size_t index) { return source(index, Type::U32).low; }
  Row predicate(size_t index) { return source(index, Type::Pred).low; }

  Value result(const Operand& operand, Type type);
  Value result(Type type) { return result(operand(0), type); }

  // `d|p`, or just `d`.
  std::pair<Row, Row> result_pair(Type first);

  // What mov does: any source, straight into the result.
  void read_into(Value result, const Operand& operand, Type type);

  // For ld, st and cvt, whose registers may be wider than their type. Call `extend` once the rows
  // of a result have been written.
  std::vector<Row> source_rows(const Operand& operand, Type type);
  std::vector<Row> result_rows(const Operand& operand, Type type);
  void extend(const Operand& result, Type type);

  // The elements of a vector, or the operand alone if the length is 1.
  std::vector<Operand> elements(const Operand& operand, u32 length) const;

  const ir::Register* find_register(const Operand& operand);
  const Entity* find(std::string_view name) const;
  Place place_of(std::string_view name) { return routine.place_of(statement_.scope, name); }

  // A variable's address in its own space, and that space. Functions are Generic.
  Space take_address(Value result, const Place& place);

  [[noreturn]] void fail(const Operand& operand, std::string_view message) const;

  void finish();

 private:
  void check_modifiers() const;
  const ir::Register* plain_register(const Operand& operand, Type type);

  const Statement& statement_;
  std::vector<std::string_view> modifiers_;
  size_t operands_read_ = 0;
};

Value value_of(std::span<const Row> rows);

}  // namespace margay::ptx
