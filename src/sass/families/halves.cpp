// Arithmetic on pairs of halves or of bfloat16s.

#include "sass/families/common.h"

namespace margay::sass {
namespace {

using enum Opcode;
using enum Type;

constexpr u32 kNegativeZeros = 0x8000'8000;

Type pair_type(Lowering& in) {
  in.modifiers().ignore({"MMA"});  // Only says which unit does the work.
  return in.has("BF16_V2") ? BF16x2 : F16x2;
}

// A suffix says where the high half comes from, and then the low one; N negates it.
Value halves(Lowering& in, Type type) {
  if (in.peek().modifiers.take("F32")) {  // A float, cut down to a half.
    const Row half = in.temporary();
    in.convert(F16, F32, {.rounding = ir::Rounding::Zero}, half, in.real(F32));
    return in.evaluate({Pack}, {half, half});
  }
  const auto selectors = in.peek().modifiers.pick<u32>({{"H0_H0", 0x1010}, {"H1_H1", 0x3232}});
  const bool times_i = in.peek().modifiers.take("H0_NH1");
  const Value both = in.real(type);
  if (times_i) {
    const Row swapped = in.evaluate({Permute}, {both, kZero, in.constant(0x1032)});
    return in.evaluate({Xor}, {swapped, in.constant(0x8000)});
  }
  const std::optional<u32> known = in.constant_in(both.low);
  if (!selectors || (known && *known >> 16 == (*known & 0xffff))) return both;
  return in.evaluate({Permute}, {both, kZero, in.constant(*selectors)});
}

// HADD2.F32 widens the low halves and adds them as floats. It is how a half becomes a float.
void add_as_floats(Lowering& in) {
  const ir::Mode mode{.saturates = in.has("SAT")};
  const Row result = in.result();
  const Value a = halves(in, F16x2);
  const Value b = halves(in, F16x2);
  if (in.constant_in(a.low) == kNegativeZeros) return in.convert(F32, F16, mode, result, b);
  in.arithmetic(Add, F32, mode, result,
                {in.evaluate({Convert, F32, F16}, {a}), in.evaluate({Convert, F32, F16}, {b})});
}

template <Opcode kOpcode>
void arithmetic(Lowering& in) {
  if (kOpcode == Add && in.has("F32")) return add_as_floats(in);
  const Type type = pair_type(in);
  ir::Mode mode = float_mode(in);
  mode.relu = in.has("RELU");
  const auto merge = in.modifiers().pick<u32>({{"MRG_H0", 0x7610}, {"MRG_H1", 0x3254}});
  const Row result = in.result();
  std::vector<Value> inputs{halves(in, type), halves(in, type)};
  if (kOpcode == MulAdd) inputs.push_back(halves(in, type));

  // The compiler loads constants with -0 * 0 + c, on a unit that would otherwise be idle.
  const bool plain = !mode.flushes && !mode.saturates && !mode.relu && !merge;
  if (kOpcode == MulAdd && plain && in.constant_in(inputs[0].low) == kNegativeZeros &&
      inputs[1] == Value() && in.constant_in(inputs[2].low)) {
    return in.move(U32, result, inputs[2]);
  }
  const Row outcome = merge ? in.temporary() : result;
  in.arithmetic(kOpcode, type, mode, outcome, std::move(inputs));
  if (merge) in.compute({Permute}, result, {outcome, result, in.constant(*merge)});
}

void min_max(Lowering& in) { float_min_or_max(in, pair_type(in), 2, halves); }

// Takes a, b and the predicate that follows, and returns the outcome for each half.
std::array<Row, 2> compare_halves(Lowering& in, Type type) {
  const ir::Condition condition = comparison(in);
  const Opcode how = combination(in);
  const bool flushes = in.has("FTZ");
  const Row a = halves(in, type).low;
  const Row b = halves(in, type).low;
  const Row other = in.predicate();
  const std::array<Row, 2> outcomes{in.temporary(), in.temporary()};
  in.compare(condition, element_of(type), outcomes[0], a, b, flushes);
  in.compare(condition, element_of(type), outcomes[1], in.high_half(a), in.high_half(b), flushes);
  for (const Row outcome : outcomes) combine(in, how, outcome, outcome, other);
  return outcomes;
}

// HSETP2 low, high, a, b, other
void compare_to_predicates(Lowering& in) {
  const Row low = in.predicate_result();
  const Row high = in.predicate_result();
  const std::array<Row, 2> outcomes = compare_halves(in, pair_type(in));
  if (high == kZero && in.has("H_AND")) return in.compute({And}, low, {outcomes[0], outcomes[1]});
  in.move(U64, {low, high}, {outcomes[0], outcomes[1]});
}

// HSET2 d, a, b, other: all ones in each half for true, or with .BF the number 1.
void compare_to_halves(Lowering& in) {
  const Type type = pair_type(in);
  const Row result = in.result();
  const std::array<Row, 2> outcomes = compare_halves(in, type);
  const u32 ones = type == F16x2 ? 0x3c00'3c00 : 0x3f80'3f80;
  in.compute(
      {And}, result,
      {in.evaluate({Pack}, {outcomes[0], outcomes[1]}), in.constant(in.has("BF") ? ones : ~0U)});
}

constexpr Form kForms[] = {
    {"HADD2", arithmetic<Add>}, {"HMUL2", arithmetic<Mul>},        {"HFMA2", arithmetic<MulAdd>},
    {"HMNMX2", min_max},        {"HSETP2", compare_to_predicates}, {"HSET2", compare_to_halves},
};

}  // namespace

Forms half_forms() { return kForms; }

}  // namespace margay::sass
