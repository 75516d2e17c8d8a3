// Comparisons of integers, floats and doubles.

#include "sass/families/common.h"

namespace margay::sass {
namespace {

using enum Opcode;
using enum Type;

// The shape of ISETP, FSETP and DSETP: p, q, a, b, other. The outcome is combined with `other` to
// give p, and its opposite likewise to give q.
struct Setting {
  explicit Setting(Lowering& in)
      : how(combination(in)), p(in.predicate_result()), q(in.predicate_result()) {}

  void finish(Lowering& in, Row other, auto compare_into) const {
    if (q == kZero && other == in.truth(how == And)) return compare_into(p);
    const Row outcome = in.temporary();
    compare_into(outcome);
    finish(in, other, outcome, q == kZero ? kZero : in.inverted(outcome));
  }

  void finish(Lowering& in, Row other, Row for_p, Row for_q) const {
    if (other == p && q != kZero) other = in.evaluate({Move}, {other});
    combine(in, how, p, for_p, other);
    combine(in, how, q, for_q, other);
  }

  Opcode how;
  Row p;
  Row q;
};

// With .EX these are high words, and where they are equal the last operand decides.
void compare_integers(Lowering& in) {
  const ir::Condition condition = comparison(in);
  const Type type = in.pick({{"U32", U32}, {"S32", S32}, {"U64", U64}, {"S64", S64}}, S32);
  const Setting setting(in);
  const Value a = in.integer(type);
  const Value b = in.integer(type);
  const Row other = in.predicate();
  setting.finish(in, other, [&](Row outcome) {
    if (!in.has("EX")) return in.compare(condition, type, outcome, a, b);
    const Row by_high = in.temporary();
    in.compare(condition, type, by_high, a, b);
    const Row by_low = in.predicate();
    in.select(Pred, outcome, by_low, by_high, in.evaluate({Equal, type}, {a, b}));
  });
}

// DSETP.MIN and .MAX: p says that a is the one to choose, and q that both are NaNs.
void choose_double(Lowering& in, Opcode choice) {
  const Setting setting(in);
  const Value a = in.real(F64);
  const Value b = in.real(F64);
  const Value chosen = in.evaluate64({choice, F64}, {a, b});
  const Row neither = in.evaluate({Unordered, F64}, {chosen, chosen});
  const Row first =
      in.evaluate({And}, {in.evaluate({Equal, U64}, {chosen, a}), in.inverted(neither)});
  setting.finish(in, in.predicate(), first, neither);
}

template <Type kType>
void compare_floats(Lowering& in) {
  if (kType == F64) {
    const auto choice = in.modifiers().pick<Opcode>({{"MIN", Min}, {"MAX", Max}});
    if (choice) return choose_double(in, *choice);
  }
  const ir::Condition condition = comparison(in);
  const Setting setting(in);
  const Value a = in.real(kType);
  const Value b = in.real(kType);
  setting.finish(in, in.predicate(),
                 [&](Row outcome) { in.compare(condition, kType, outcome, a, b, in.has("FTZ")); });
}

// FSET d, a, b, other: all ones for true, or with .BF the number 1.
void compare_to_word(Lowering& in) {
  const ir::Condition condition = comparison(in);
  const Row result = in.result();
  const Value a = in.real(F32);
  const Value b = in.real(F32);
  const Row outcome = in.temporary();
  in.compare(condition, F32, outcome, a, b, in.has("FTZ"));
  combine(in, combination(in), outcome, outcome, in.predicate());
  in.compute({And}, result, {outcome, in.constant(in.has("BF") ? std::bit_cast<u32>(1.0F) : ~0U)});
}

constexpr Form kForms[] = {
    {"ISETP", compare_integers},
    {"FSETP", compare_floats<F32>},
    {"DSETP", compare_floats<F64>},
    {"FSET", compare_to_word},
};

}  // namespace

Forms comparison_forms() { return kForms; }

}  // namespace margay::sass
