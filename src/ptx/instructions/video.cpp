// The video instructions. As on today's hardware, each is a sequence of ordinary operations.
// For some scalar forms, the sequence that ptxas writes does not compute what the manual says, and
// those are refused.

#include "ptx/instructions/modifiers.h"
#include "ptx/instructions/table.h"

namespace margay::ptx {
namespace {

using enum Opcode;
using enum Type;

enum class Step : u8 { Add, Sub, AbsDiff, Min, Max, Average, ShiftLeft, ShiftRight, Set };

struct Field {
  u32 position = 0;
  u32 bits = 32;
};

constexpr Names<Field> kFields{{"", {0, 32}},    {".b0", {0, 8}},  {".b1", {8, 8}},
                               {".b2", {16, 8}}, {".b3", {24, 8}}, {".h0", {0, 16}},
                               {".h1", {16, 16}}};

Operand bare(const Operand& operand) {
  Operand plain = operand;
  plain.selector = {};
  plain.negated = false;
  return plain;
}

// Works on values that are extended to S64, where nothing overflows.
struct Video {
  Video(Context& c, Step step) : c(c), step(step) {
    if (step == Step::Set) condition = c.require(kConditions);
    wraps = (step == Step::ShiftLeft || step == Step::ShiftRight) &&
            c.require<bool>({{".wrap", true}, {".clamp", false}});
    saturates = c.take(".sat");
    d_type = step == Step::Set ? U32 : c.type_among({U32, S32});
    a_type = c.type_among({U32, S32});
    b_type = c.type_among({U32, S32});
  }

  Value apply(Opcode opcode, Value a, Value b) const {
    return c.code.evaluate64({opcode, S64}, {a, b});
  }
  Value number(s64 value) const { return c.code.constant64(value); }
  Row whole(size_t index) const { return c.source(bare(c.operand(index)), U32).low; }

  Field field_of(size_t index) const {
    const auto field = look_up(kFields, c.operand(index).selector);
    if (!field) c.fail(c.operand(index), "expected a selector such as .b0 or .h1");
    return *field;
  }

  bool reads_unsigned_word() const {
    return (a_type == U32 && field_of(1).bits == 32) || (b_type == U32 && field_of(2).bits == 32);
  }

  Value extract(Row word, Field field, Type type) const {
    return c.code.evaluate64({ExtractField, is_signed(type) ? S64 : U64},
                             {word, c.code.constant(field.position), c.code.constant(field.bits)});
  }

  Row insert(Value value, Row into, Field field) const {
    return c.code.evaluate({InsertField}, {value.low, into, c.code.constant(field.position),
                                           c.code.constant(field.bits)});
  }

  Value clamp(Value value, u32 bits, bool is_signed) const {
    const s64 highest = (s64{1} << (is_signed ? bits - 1 : bits)) - 1;
    return apply(Min, apply(Max, value, number(is_signed ? ~highest : 0)), number(highest));
  }

  Value exact(Value a, Value b) const {
    switch (step) {
      case Step::Add: return apply(Add, a, b);
      case Step::Sub: return apply(Sub, a, b);
      case Step::AbsDiff: return apply(AbsDifference, a, b);
      case Step::Min: return apply(Min, a, b);
      case Step::Max: return apply(Max, a, b);
      case Step::Average: {  // Halves go away from zero.
        const Value sum = apply(Add, a, b);
        const Value minus_one_if_negative = apply(ShiftRight, sum, number(63));
        return apply(ShiftRight, apply(Add, apply(Add, sum, number(1)), minus_one_if_negative),
                     number(1));
      }
      case Step::ShiftLeft:
      case Step::ShiftRight:
        return apply(step == Step::ShiftLeft ? ShiftLeft : ShiftRight, a,
                     wraps ? apply(And, b, number(31)) : apply(Min, b, number(32)));
      case Step::Set: break;
    }
    const Row holds = c.code.temporary();
    c.code.compare(condition, S64, holds, a, b);
    return c.code.evaluate({And}, {holds, number(1)});
  }

  Value outcome(Value a, Value b, u32 bits) const {
    const Value value = exact(a, b);
    return saturates ? clamp(value, bits, is_signed(d_type)) : value;
  }

  void finish(Row value) const { c.code.move(U32, c.result(bare(c.operand(0)), U32), value); }

  Context& c;
  Step step;
  ir::Condition condition = ir::Condition::Never;
  bool wraps;
  bool saturates;
  Type d_type;
  Type a_type;
  Type b_type;
};

template <Step S>
void scalar(Context& c) {
  const bool accumulates = c.take(".add");
  const Video v(c, S);
  const bool shifts = S == Step::ShiftLeft || S == Step::ShiftRight;
  if (v.saturates && (accumulates || shifts || v.reads_unsigned_word())) c.refuse_form();
  if (v.field_of(0).bits < 32) throw NotModelled{"merging a video instruction's result"};
  const Value a = v.extract(v.whole(1), v.field_of(1), v.a_type);
  const Row value = v.outcome(a, v.extract(v.whole(2), v.field_of(2), v.b_type), 32).low;
  v.finish(accumulates ? c.code.evaluate({Add}, {value, v.whole(3)}) : value);
}

void vmad(Context& c) {
  const bool plus_one = c.take(".po");
  const s64 scale = c.take<s64>({{".shr7", 7}, {".shr15", 15}}).value_or(0);
  const Video v(c, Step::Add);
  const bool negates_product = c.operand(1).negated != c.operand(2).negated;
  const bool negates_addend = c.operand(3).negated;
  const bool is_signed = v.a_type == S32 || v.b_type == S32 || negates_product || negates_addend;
  if ((v.saturates || scale != 0) && (!is_signed || v.reads_unsigned_word())) c.refuse_form();
  const Value a = v.extract(v.whole(1), v.field_of(1), v.a_type);
  Value value = v.apply(Mul, a, v.extract(v.whole(2), v.field_of(2), v.b_type));
  value = v.apply(negates_product ? Sub : Add, v.number(plus_one ? 1 : 0), value);
  value = v.apply(negates_addend ? Sub : Add, value, v.extract(v.whole(3), {}, S32));
  value = v.apply(ShiftRight, value, v.number(scale));
  v.finish((v.saturates ? v.clamp(value, 32, true) : value).low);
}

// The digits of a selector such as .b3210, which must be below `limit`.
std::string_view digits_of(Context& c, size_t index, std::string_view usual, u32 limit) {
  const Operand& operand = c.operand(index);
  if (operand.selector.empty()) return usual;
  const std::string_view digits = operand.selector.substr(2);
  if ((index > 0 && digits.size() != usual.size()) ||
      digits.find_first_not_of(std::string_view("01234567", limit)) != std::string_view::npos) {
    c.fail(operand, "this selector is malformed");
  }
  return digits;
}

template <Step S, u32 Count>
void simd(Context& c) {
  constexpr u32 kBits = 32 / Count;
  const bool accumulates = c.take(".add");
  const Video v(c, S);
  const std::string_view mask = digits_of(c, 0, Count == 2 ? "10" : "3210", Count);
  const std::string_view a = digits_of(c, 1, Count == 2 ? "10" : "3210", 2 * Count);
  const std::string_view b = digits_of(c, 2, Count == 2 ? "32" : "7654", 2 * Count);
  const auto element = [&](std::string_view digits, u32 i, Type type) {
    const u32 chosen = digits[Count - 1 - i] - '0';
    return v.extract(v.whole(1 + chosen / Count), {chosen % Count * kBits, kBits}, type);
  };
  Row result = v.whole(3);
  for (u32 i = 0; i < Count; ++i) {
    if (mask.find(static_cast<char>('0' + i)) == std::string_view::npos) continue;
    const Value first = element(a, i, v.a_type);
    const Value value = v.outcome(first, element(b, i, v.b_type), kBits);
    result = accumulates ? c.code.evaluate({Add}, {result, value.low})
                         : v.insert(value, result, {i * kBits, kBits});
  }
  v.finish(result);
}

}  // namespace

Family video_instructions() {
  return {
      {"vadd", scalar<Step::Add>},
      {"vadd2", simd<Step::Add, 2>},
      {"vadd4", simd<Step::Add, 4>},
      {"vsub", scalar<Step::Sub>},
      {"vsub2", simd<Step::Sub, 2>},
      {"vsub4", simd<Step::Sub, 4>},
      {"vabsdiff", scalar<Step::AbsDiff>},
      {"vabsdiff2", simd<Step::AbsDiff, 2>},
      {"vabsdiff4", simd<Step::AbsDiff, 4>},
      {"vmin", scalar<Step::Min>},
      {"vmin2", simd<Step::Min, 2>},
      {"vmin4", simd<Step::Min, 4>},
      {"vmax", scalar<Step::Max>},
      {"vmax2", simd<Step::Max, 2>},
      {"vmax4", simd<Step::Max, 4>},
      {"vset", scalar<Step::Set>},
      {"vset2", simd<Step::Set, 2>},
      {"vset4", simd<Step::Set, 4>},
      {"vavrg2", simd<Step::Average, 2>},
      {"vavrg4", simd<Step::Average, 4>},
      {"vshl", scalar<Step::ShiftLeft>},
      {"vshr", scalar<Step::ShiftRight>},
      {"vmad", vmad},
  };
}

}  // namespace margay::ptx
