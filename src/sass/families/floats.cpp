// Float and double arithmetic, and the multi-function unit.

#include "sass/families/common.h"

namespace margay::sass {
namespace {

using enum Opcode;
using enum Type;

template <Type kType>
void add(Lowering& in) {
  const ir::Mode mode = float_mode(in);
  const Value result = in.result(kType);
  const Term a = in.real_term(kType);
  const Term b = in.real_term(kType);
  // Only among doubles does the order of the operands decide which NaN comes out.
  if (kType == F32 && a.negated && !b.negated) {
    return in.arithmetic(Sub, kType, mode, result, {b.value, a.value});
  }
  in.arithmetic(b.negated ? Sub : Add, kType, mode, result, {in.signed_value(a, kType), b.value});
}

// FMUL.M2 and the like round once, after scaling. A double holds such a product exactly.
void multiply_scaled(Lowering& in, double scale) {
  const ir::Mode mode = float_mode(in);
  const Row result = in.result();
  Value product = in.constant64(std::bit_cast<u64>(scale));
  for (int operand = 0; operand < 2; ++operand) {
    const Value factor = in.temporary(F64);
    in.convert(F64, F32, {.flushes = mode.flushes}, factor, in.real(F32));
    product = in.evaluate64({Mul, F64}, {product, factor});
  }
  const Row rounded = in.temporary();
  in.convert(F32, F64, mode, rounded, product);
  in.compute({Mul, F32}, result, {rounded, in.constant(std::bit_cast<u32>(1.0F))});  // For its NaN.
}

template <Type kType>
void multiply(Lowering& in) {
  const auto scale = in.modifiers().pick<double>(
      {{"M2", 2}, {"M4", 4}, {"M8", 8}, {"D2", 0.5}, {"D4", 0.25}, {"D8", 0.125}});
  if (scale) return multiply_scaled(in, *scale);
  const Value result = in.result(kType);
  in.arithmetic(Mul, kType, float_mode(in), result, {in.real(kType), in.real(kType)});
}

template <Type kType>
void multiply_and_add(Lowering& in) {
  const Value result = in.result(kType);
  in.arithmetic(MulAdd, kType, float_mode(in), result,
                {in.real(kType), in.real(kType), in.real(kType)});
}

// One operand of FADD2, FMUL2 or FFMA2: a pair of registers, or one float for both.
std::array<Value, 2> two_floats(Lowering& in) {
  Operand& operand = in.peek();
  if (!operand.modifiers.take("F32x2")) {
    operand.modifiers.ignore({"F32"});
    const Value both = in.real(F32);
    return {both, both};
  }
  const bool swapped = operand.modifiers.pick<bool>({{"HI_LO", false}, {"LO_HI", true}}) == true;
  const bool absolute = std::exchange(operand.absolute, false);
  const Term pair = in.term(U64);
  const auto finished = [&](Row row) {
    if (absolute) row = in.evaluate({And}, {row, in.constant(0x7fff'ffff)});
    return in.signed_value({row, pair.negated}, F32);
  };
  std::array<Value, 2> floats{finished(pair.value.low), finished(pair.value.high)};
  if (swapped) std::swap(floats[0], floats[1]);
  return floats;
}

template <Opcode kOpcode>
void on_two_floats(Lowering& in) {
  const ir::Mode mode = float_mode(in);
  const Value result = in.result(U64);
  std::array<std::vector<Value>, 2> inputs;
  while (inputs[0].size() < (kOpcode == MulAdd ? 3 : 2)) {
    const auto [low, high] = two_floats(in);
    inputs[0].push_back(low);
    inputs[1].push_back(high);
  }
  const Value both = in.temporary(U64);
  in.arithmetic(kOpcode, F32, mode, both.low, inputs[0]);
  in.arithmetic(kOpcode, F32, mode, both.high, inputs[1]);
  in.move(U64, result, both);
}

// FSEL d, a, b, first. It copies bits, since the compiler also uses it on the halves of doubles.
void select(Lowering& in) {
  const bool flushes = in.has("FTZ");
  const Row result = in.result();
  Value a = in.real(F32);
  Value b = in.real(F32);
  const auto [first, negated] = in.condition();
  if (negated) std::swap(a, b);
  in.select(F32, result, a, b, first);
  if (flushes) in.compute({Flush, F32}, result, {result});
}

// FCHK p, a, b: whether a / b needs the slow path.
void check_division(Lowering& in) {
  const Row result = in.predicate_result();
  in.compute({DivisionNeedsCare, F32}, result, {in.real(F32), in.real(F32)});
}

void multi_function(Lowering& in) {
  const Row result = in.result();
  if (const auto seed =
          in.modifiers().pick<Opcode>({{"RCP64H", RcpApprox}, {"RSQ64H", RsqrtApprox}})) {
    return in.compute({*seed, F64, None, true}, Value(kZero, result),
                      {Value(kZero, in.real(F32).low)});
  }
  const Opcode opcode = in.pick<Opcode>({{"RCP", RcpApprox},
                                         {"RSQ", RsqrtApprox},
                                         {"SQRT", SqrtApprox},
                                         {"EX2", Exp2},
                                         {"LG2", Log2},
                                         {"SIN", SinOfTurns},
                                         {"COS", CosOfTurns},
                                         {"TANH", Tanh}});
  const Type type = in.pick({{"F16", F16}, {"BF16", BF16}}, F32);
  const ir::Meaning meaning{opcode, type, None, opcode != Tanh && type != F16};
  if (type == F32) return in.compute(meaning, result, {in.real(F32)});
  in.compute({Pack}, result, {in.evaluate(meaning, {selected_part(in, type)}), kZero});
}

template <size_t kOperands>
void min_max(Lowering& in) {
  float_min_or_max(in, F32, kOperands, [](Lowering& in, Type type) { return in.real(type); });
}

constexpr Form kForms[] = {
    {"FADD", add<F32>},
    {"DADD", add<F64>},
    {"FMUL", multiply<F32>},
    {"DMUL", multiply<F64>},
    {"FFMA", multiply_and_add<F32>},
    {"DFMA", multiply_and_add<F64>},
    {"FADD2", on_two_floats<Add>},
    {"FMUL2", on_two_floats<Mul>},
    {"FFMA2", on_two_floats<MulAdd>},
    {"FMNMX", min_max<2>},
    {"FMNMX3", min_max<3>},
    {"FSEL", select},
    {"FCHK", check_division},
    {"MUFU", multi_function},
};

}  // namespace

Forms float_forms() { return kForms; }

}  // namespace margay::sass
