// Minima, maxima and sums, which may act on a register's halves or bytes separately.

#include "sass/families/common.h"

namespace margay::sass {
namespace {

using enum Opcode;
using enum Type;

// U8 stands for four bytes.
Type element_type(Lowering& in) {
  return in.pick({{"U32", U32},
                  {"S32", S32},
                  {"U64", U64},
                  {"S64", S64},
                  {"16x2", U16x2},
                  {"U16x2", U16x2},
                  {"S16x2", S16x2},
                  {"U8x4", U8}},
                 S32);
}

// Bytes are widened to halves, the even ones and the odd ones in turn.
void on_elements(Lowering& in, Opcode opcode, Type type, Value result, Value a, Value b) {
  if (type != U8) return in.compute({opcode, type}, result, {a, b});
  const auto on_bytes = [&](u32 selectors) {
    const auto widened = [&](Value x) {
      return in.evaluate({Permute}, {x, kZero, in.constant(selectors)});
    };
    return in.evaluate({opcode, U16x2}, {widened(a), widened(b)});
  };
  in.compute({Permute}, result, {on_bytes(0x4240), on_bytes(0x4341), in.constant(0x6240)});
}

Value elements(Lowering& in, Type type) {
  if (type != U8 && element_of(type) == type) return in.integer(type);
  const Term term = in.term();
  const Value value = in.value_of({term.value, false, term.negated || term.inverted});
  if (!term.negated) return value;
  const Row opposite = in.temporary();
  on_elements(in, Add, type, opposite, value, in.constant(type == U8 ? 0x0101'0101 : 0x0001'0001));
  return opposite;
}

void add(Lowering& in) {
  const Type type = element_type(in);
  const Row result = in.result();
  const Value a = elements(in, type);
  if (type != S32 || !in.has("ISAT"))
    return on_elements(in, Add, type, result, a, elements(in, type));
  const Term b = in.term();
  in.compute({b.negated ? SubSaturated : AddSaturated, S32}, result,
             {a, in.value_of({b.value, false, b.inverted})});
}

// Whether a was chosen: one predicate, or one for each half.
void say_whether_first(Lowering& in, Type type, std::array<Row, 2> outcomes, Value chosen,
                       Value a) {
  const Type element = element_of(type);
  if (type == U8 || (element == type && outcomes[1] != kZero)) {
    throw NotModelled{"this use of predicates"};
  }
  in.compute({Equal, element}, outcomes[0], {chosen, a});
  if (outcomes[1] == kZero) return;
  in.compute({Equal, element}, outcomes[1], {in.high_half(chosen.low), in.high_half(a.low)});
}

enum class Third : u8 { None, Compared, ComparedWithSum };

// VIMNMX d, [a chosen,] a, b, smaller; VIMNMX3 and VIADDMNMX d, a, b, c, smaller
template <Third kThird>
void min_max(Lowering& in) {
  const Type type = element_type(in);
  const bool relu = is_signed(type) && in.has("RELU");
  while (in.next_is_predicate()) {
    if (in.predicate_result() != kZero) throw NotModelled{"this use of predicates"};
  }
  const Value result = in.result(type);
  const std::array outcomes{in.optional_predicate_result(), in.optional_predicate_result()};
  const bool says = outcomes != std::array{kZero, kZero};
  if (says && (relu || kThird != Third::None)) throw NotModelled{"this use of predicates"};
  const Value a = elements(in, type);
  const Value b = elements(in, type);
  const Value c = kThird == Third::None ? Value() : elements(in, type);
  const Row smaller = in.predicate();
  if (in.next_is_predicate() && in.predicate() != kZero) throw NotModelled{"a chained comparison"};

  const Value chosen = relu || says ? in.temporary(type) : result;
  min_or_max(in, type, chosen, smaller, [&](Opcode opcode, Value into) {
    if (kThird == Third::None) return on_elements(in, opcode, type, into, a, b);
    const Value first = in.temporary(type);
    on_elements(in, kThird == Third::Compared ? opcode : Add, type, first, a, b);
    on_elements(in, opcode, type, into, first, c);
  });
  if (relu) in.compute({Max, type}, result, {chosen, kZero});
  if (!says) return;
  say_whether_first(in, type, outcomes, chosen, a);
  in.move(type, result, chosen);
}

// VABSDIFF4.U8 d, a, b, c. With .ACC the four differences are added to c.
void byte_differences(Lowering& in) {
  const Type type = in.pick<Type>({{"U8", U8}});
  const Row result = in.result();
  const Row a = in.word();
  const Row b = in.word();
  const Row c = in.word();
  const Row larger = in.temporary();
  const Row smaller = in.temporary();
  on_elements(in, Max, type, larger, a, b);
  on_elements(in, Min, type, smaller, a, b);
  if (!in.has("ACC")) return in.compute({Sub}, result, {larger, smaller});
  in.compute({Dot4, U8, U8}, result,
             {in.evaluate({Sub}, {larger, smaller}), in.constant(0x0101'0101), c});
}

constexpr Form kForms[] = {
    {"VIADD", add},
    {"IMNMX", min_max<Third::None>},
    {"VIMNMX", min_max<Third::None>},
    {"VIMNMX3", min_max<Third::Compared>},
    {"VIADDMNMX", min_max<Third::ComparedWithSum>},
    {"VABSDIFF4", byte_differences},
};

}  // namespace

Forms packed_integer_forms() { return kForms; }

}  // namespace margay::sass
