#include "ptx/instructions/modifiers.h"
#include "ptx/instructions/table.h"

namespace margay::ptx {
namespace {

using enum Opcode;
using enum Type;

// What set and setp share: `(a condition b) combine c`.
struct Test {
  explicit Test(Context& c)
      : c(c),
        condition(c.require(kConditions)),
        combine(c.take<Opcode>({{".and", And}, {".or", Or}, {".xor", Xor}})),
        flushes(c.take(".ftz")) {}

  // Of the high halves of a packed type, if `high`.
  void compare(Row result, Type type, bool high) const {
    std::vector<Value> in = c.sources(2, type);
    if (high) in = {c.code.high_half(in[0].low), c.code.high_half(in[1].low)};
    c.code.compare(condition, element_of(type), result, in[0], in[1], flushes && is_float(type));
  }

  // The outcome; and that for the high halves, or else the opposite one.
  std::pair<Row, Row> outcomes(Type type, bool both) const {
    std::pair<Row, Row> rows{c.code.temporary(), both ? c.code.temporary() : kZero};
    compare(rows.first, type, false);
    if (both && element_of(type) != type) {
      compare(rows.second, type, true);
    } else if (both) {
      rows.second = c.code.inverted(rows.first);
    }
    if (combine) {
      const Row other = c.predicate(3);
      c.code.compute({*combine}, rows.first, {rows.first, other});
      if (both) c.code.compute({*combine}, rows.second, {rows.second, other});
    }
    return rows;
  }

  Context& c;
  ir::Condition condition;
  std::optional<Opcode> combine;
  bool flushes;
};

void setp(Context& c) {
  const Test test(c);
  const Type type = c.type();
  const auto [first, second] = c.result_pair(Pred);
  if (second == kZero && !test.combine) {
    test.compare(first, type, false);
    return;
  }
  const auto outcomes = test.outcomes(type, second != kZero);
  c.code.move(U64, {first, second}, {outcomes.first, outcomes.second});
}

// What set writes for true: 1.0 or all ones.
u32 truth_in(Type type) {
  switch (element_of(type)) {
    case F32: return 0x3f800000;
    case F16: return 0x3c00;
    case BF16: return 0x3f80;
    default: return ~0U;
  }
}

void set(Context& c) {
  const Test test(c);
  const Type to = c.type_among({U16, S16, U32, S32, F32, F16, BF16, F16x2, BF16x2});
  const Type from = c.type();
  const bool packed = element_of(from) != from;
  const auto [first, second] = test.outcomes(from, packed);
  const Row truth = c.code.constant(packed ? truth_in(to) | truth_in(to) << 16 : truth_in(to));
  c.code.compute({And}, c.result(to),
                 {packed ? c.code.evaluate({Pack}, {first, second}) : first, truth});
}

void selp(Context& c) {
  const Type type = c.type();
  c.code.compute({Select, type}, c.result(type),
                 {c.source(1, type), c.source(2, type), c.predicate(3)});
}

void slct(Context& c) {
  const bool flushes = c.take(".ftz");
  const Type type = c.type();
  const Type tested = c.type_among({S32, F32});
  const Row first = c.code.temporary();
  c.code.compare(ir::Condition::GreaterEqual, tested, first, c.source(3, tested), kZero, flushes);
  c.code.compute({Select, type}, c.result(type), {c.source(1, type), c.source(2, type), first});
}

}  // namespace

Family compare_instructions() {
  return {{"setp", setp}, {"set", set}, {"selp", selp}, {"slct", slct}};
}

}  // namespace margay::ptx
