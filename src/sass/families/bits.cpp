// Logic, shifts and bit fields.

#include "sass/families/common.h"

namespace margay::sass {
namespace {

using enum Opcode;
using enum Type;

using Inputs = std::array<Row, 3>;

// A function of three inputs is a table of 8 bits. These are the tables of the inputs themselves.
constexpr std::array<u8, 3> kInputTables{0xf0, 0xcc, 0xaa};

// The function that is left when one input is fixed.
u8 given(u8 table, size_t input, bool value) {
  const u32 distance = 4 >> input;
  const u32 where_clear = (value ? table >> distance : table) & ~kInputTables[input] & 0xff;
  return where_clear | where_clear << distance;
}

// Peels off one input at a time while a single And, Or or Xor can do that, which is quicker than
// consulting the table. Returns the row that holds the outcome: `into` if it had to be computed.
Row logic(Lowering& in, u8 table, const Inputs& inputs, Row into) {
  if (table == 0 || table == 0xff) return in.truth(table != 0);
  for (size_t i = 0; i < inputs.size(); ++i) {
    const u8 clear = given(table, i, false);
    const u8 set = given(table, i, true);
    const Row input = inputs[i];
    if (table == kInputTables[i]) return input;
    if (clear == set) continue;
    const auto peel = [&](Opcode opcode, bool inverts, u8 rest) {
      const Row other = logic(in, rest, inputs, in.temporary());
      in.compute({opcode}, into, {inverts ? in.inverted(input) : input, other});
      return into;
    };
    if (clear == static_cast<u8>(~set)) return peel(Xor, false, clear);
    if (clear == 0 || set == 0) return peel(And, set == 0, clear | set);
    if (clear == 0xff || set == 0xff) return peel(Or, clear == 0xff, clear & set);
  }
  in.compute({Logic3}, into, {inputs[0], inputs[1], inputs[2], in.constant(table)});
  return into;
}

void apply_table(Lowering& in, Row result, u8 table, const Inputs& inputs) {
  for (size_t i = 0; i < inputs.size(); ++i) {
    if (inputs[i] == kZero || in.is_true(inputs[i])) table = given(table, i, inputs[i] != kZero);
  }
  const Row outcome = logic(in, table, inputs, result);
  if (outcome != result) in.move(U32, result, outcome);
}

// LOP3.LUT [p,] d, a, b, c, table, q: p = d != 0 || q, or && q with .PAND
void logic_on_words(Lowering& in) {
  in.modifiers().ignore({"LUT"});
  const Opcode how = in.has("PAND") ? And : Or;
  const Row nonzero = in.optional_predicate_result();
  Row result = in.result();
  const Inputs inputs{in.word(), in.word(), in.word()};
  const auto table = static_cast<u8>(in.immediate());
  const Row other = in.predicate();
  if (nonzero != kZero && result == kZero) result = in.temporary();
  apply_table(in, result, table, inputs);
  if (nonzero == kZero) return;
  if (other == in.truth(how == And)) return in.compute({NotEqual}, nonzero, {result, kZero});
  combine(in, how, nonzero, in.evaluate({NotEqual}, {result, kZero}), other);
}

Row predicate_or_sign(Lowering& in) {
  if (!in.peek().modifiers.take("SIGN")) return in.predicate();
  return in.evaluate({ShiftRight, S32}, {in.word(), in.constant(31)});
}

// PLOP3.LUT p, q, a, b, c, p's table, q's table
void logic_on_predicates(Lowering& in) {
  in.modifiers().ignore({"LUT"});
  const Row first = in.predicate_result();
  const Row second = in.predicate_result();
  const Inputs inputs{predicate_or_sign(in), predicate_or_sign(in), predicate_or_sign(in)};
  const auto first_table = static_cast<u8>(in.immediate());
  const auto second_table = static_cast<u8>(in.immediate());
  const Row held = second == kZero ? kZero : in.temporary();
  if (second != kZero) apply_table(in, held, second_table, inputs);
  if (first != kZero) apply_table(in, first, first_table, inputs);
  if (second != kZero) in.move(Pred, second, held);
}

Row wrapped_if_asked(Lowering& in, bool wraps, Row distance, u32 bits = 32) {
  if (!wraps) return distance;
  if (const std::optional<u32> known = in.constant_in(distance)) return in.constant(*known % bits);
  return in.evaluate({And}, {distance, in.constant(bits - 1)});
}

// SHF d, low, distance, high: one word of the shifted pair. The type bounds the distance.
void funnel_shift(Lowering& in) {
  const bool left = in.pick<bool>({{"L", true}, {"R", false}});
  const Type type = in.pick<Type>({{"U32", U32}, {"S32", S32}, {"U64", U64}, {"S64", S64}});
  const bool upper = in.has("HI");
  const Row result = in.result();
  const Row low = in.word();
  const Row distance = wrapped_if_asked(in, in.has("W"), in.word(), 8 * size_of(type));
  const Row high = in.word();

  if (left && !upper) return in.compute({ShiftLeft}, result, {low, distance});
  if (!left && upper) {
    return in.compute({ShiftRight, is_signed(type) ? S32 : U32}, result, {high, distance});
  }
  if (size_of(type) == 4 || in.constant_in(distance).value_or(64) <= 32) {
    return in.compute({left ? FunnelLeft : FunnelRight}, result, {low, high, distance});
  }
  in.compute({left ? ShiftLeft : ShiftRight, type}, upper ? Value(kZero, result) : result,
             {Value(low, high), distance});
}

// PRMT d, a, selectors, b
void permute(Lowering& in) {
  using enum ir::PermuteMode;
  const auto mode = in.modifiers().pick<ir::PermuteMode>({{"F4E", Forward4},
                                                          {"B4E", Backward4},
                                                          {"RC8", Replicate8},
                                                          {"ECL", ClampLeft},
                                                          {"ECR", ClampRight},
                                                          {"RC16", Replicate16}});
  const Row result = in.result();
  const Row a = in.word();
  const Row selectors = mode ? in.permute_selectors(*mode, in.word()) : in.word();
  in.compute({Permute}, result, {a, in.word(), selectors});
}

// BMSK d, position, length
void field_mask(Lowering& in) {
  const bool wraps = in.has("W");
  const Row result = in.result();
  in.compute({FieldMask}, result,
             {wrapped_if_asked(in, wraps, in.word()), wrapped_if_asked(in, wraps, in.word())});
}

// SGXT d, a, length
void extend(Lowering& in) {
  const Row result = in.result();
  in.compute({Extend, in.has("U32") ? U32 : S32}, result,
             {in.word(), wrapped_if_asked(in, in.has("W"), in.word())});
}

// With .SH the position counts from the top. Finding no bit gives all ones either way.
void find_highest(Lowering& in) {
  const ir::Meaning meaning{FindHighest, in.has("U32") ? U32 : S32};
  const Row result = in.result();
  if (!in.has("SH")) return in.compute(meaning, result, {in.word()});
  const Row position = in.evaluate(meaning, {in.word()});
  in.compute({Max}, result,
             {in.evaluate({Xor}, {position, in.constant(31)}),
              in.evaluate({ShiftRight, S32}, {position, in.constant(31)})});
}

template <Opcode kOpcode>
void unary(Lowering& in) {
  const Row result = in.result();
  in.compute({kOpcode}, result, {in.word()});
}

constexpr Form kForms[] = {
    {"LOP3", logic_on_words}, {"PLOP3", logic_on_predicates}, {"SHF", funnel_shift},
    {"PRMT", permute},        {"BMSK", field_mask},           {"SGXT", extend},
    {"FLO", find_highest},    {"POPC", unary<PopCount>},      {"BREV", unary<Reverse>},
};

}  // namespace

Forms bit_forms() { return kForms; }

}  // namespace margay::sass
