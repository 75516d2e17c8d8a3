#pragma once

#include <optional>
#include <string>
#include <unordered_map>
#include <vector>

#include "ir/body.h"
#include "numerics/rounding.h"

namespace margay::ir {

using numerics::Rounding;

// Thrown while an instruction is lowered; the front end hands it to Builder::refuse.
struct NotModelled {
  std::string what;
};

// The set of outcomes for which a comparison holds: less 1, equal 2, greater 4, unordered 8.
enum class Condition : u8 {
  Never,
  Less,
  Equal,
  LessEqual,
  Greater,
  NotEqual,
  GreaterEqual,
  Ordered,
  Unordered,
  LessOrUnordered,
  EqualOrUnordered,
  LessEqualOrUnordered,
  GreaterOrUnordered,
  NotEqualOrUnordered,
  GreaterEqualOrUnordered,
  Always,
};

// The modifiers of float arithmetic and of conversions.
struct Mode {
  Rounding rounding = Rounding::NearestEven;
  bool flushes = false;
  bool saturates = false;  // A float to [0, 1]; an integer to its type's range.
  bool relu = false;
  bool finite = false;    // Conversions: the largest value stands in for infinity.
  bool integral = false;  // Conversions between floats: round to a whole number.
};

enum class PermuteMode : u8 { Forward4, Backward4, Replicate8, ClampLeft, ClampRight, Replicate16 };

// Fills in a body for a front end. An instruction that both instruction sets have is turned into
// operations here. Each helper reads all of its inputs before it writes its result, takes one
// operation in the common cases, and throws NotModelled for a form that has no meaning.
class Builder {
 public:
  Body& body() { return body_; }

  // ---- Rows ----

  Row constant(u32 bits);
  Value constant64(u64 bits);
  Row truth(bool value) { return constant(value ? ~0U : 0); }
  std::optional<u32> constant_in(Row row) const;

  Row new_row() { return {Row::Bank::Registers, body_.rows++}; }

  // These last until the next instruction begins.
  Row temporary();
  Value temporary(Type type);

  // ---- Instructions ----

  Instruction& begin(std::string text);
  Instruction& instruction() { return body_.instructions.back(); }
  void emit(Op op) { instruction().ops.push_back(std::move(op)); }

  // Makes the latest instruction end the run if it is reached.
  void refuse(std::string reason);

  // ---- Lane functions ----

  // Where sign and width make no difference, any type of the right size will do: Add on S16,
  // Select on F64, And on Pred. Other 8-bit and 16-bit integers are extended first.
  void compute(Meaning meaning, Value result, std::vector<Value> inputs);
  void compute_several(Meaning meaning, std::vector<Value> results, std::vector<Value> inputs);

  // The same, into a temporary of one row or two.
  Row evaluate(Meaning meaning, std::vector<Value> inputs);
  Value evaluate64(Meaning meaning, std::vector<Value> inputs);

  void move(Type type, Value result, Value source);
  Row inverted(Row row);             // Every bit, so a predicate too.
  Row extended(Type type, Row row);  // An 8-bit or 16-bit integer as 32 bits.
  Value extended64(Type type, Value value);
  Row high_half(Row row);

  // On any integer or float type that is not packed.
  void compare(Condition condition, Type type, Row result, Value a, Value b, bool flushes = false);

  // Any float opcode but a conversion or one of the Rounded ones, which `mode` selects.
  void arithmetic(Opcode opcode, Type type, Mode mode, Value result, std::vector<Value> inputs);

  // Between any two types that are not packed. An integer result fills its rows.
  void convert(Type to, Type from, Mode mode, Value result, Value source);

  // The selectors with which Opcode::Permute acts as one of the fixed modes.
  Row permute_selectors(PermuteMode mode, Row control);

 private:
  Value flushed(Type type, Value value);
  void finish_float(Type type, Mode mode, Value result, Meaning meaning, std::vector<Value> inputs);
  void convert_integer(Type to, Type from, bool saturates, Value result, Value source);
  void convert_to_integer(Type to, Type from, Mode mode, Value result, Value source);
  void convert_to_float(Type to, Type from, Mode mode, Value result, Value source);

  Body body_;
  std::unordered_map<u32, u32> constants_{{0, 0}};
  std::vector<Row> temporaries_;
  u32 temporaries_in_use_ = 0;
};

}  // namespace margay::ir
