#include "ptx/instructions/modifiers.h"
#include "ptx/instructions/table.h"

namespace margay::ptx {
namespace {

using enum Opcode;
using enum Type;

constexpr Names<ir::Rounding> kIntegerRoundings{{".rni", ir::Rounding::NearestEven},
                                                {".rzi", ir::Rounding::Zero},
                                                {".rmi", ir::Rounding::Down},
                                                {".rpi", ir::Rounding::Up}};

constexpr Names<Type> kBytePairs{{".e4m3x2", E4M3}, {".e5m2x2", E5M2}};

ir::Mode mode_of(Context& c) {
  const auto integral = c.take(kIntegerRoundings);
  return {.rounding = integral ? *integral : c.take(kRoundings).value_or(ir::Rounding::NearestEven),
          .flushes = c.take(".ftz"),
          .saturates = c.take(".sat"),
          .relu = c.take(".relu"),
          .finite = c.take(".satfinite"),
          .integral = integral.has_value()};
}

// Joins two values of `bits` bits each. Whatever is above them comes from `high`.
void join(Context& c, Value result, Row low, Row high, u32 bits) {
  const Row width = c.code.constant(bits);
  c.code.compute({InsertField}, result, {high, low, width, c.code.constant(32 - bits)});
}

// To two small floats, from two floats (the high one first) or from a pair of small floats.
void convert_pair(Context& c, Type to, Type from, ir::Mode mode) {
  if (size_of(to) > 2) c.refuse_form();
  const bool separate = from == F32;
  Row low = c.source(separate ? 2 : 1, separate ? F32 : U16).low;
  Row high = separate ? c.source(1, F32).low
                      : c.code.evaluate({ShiftRight}, {low, c.code.constant(8 * size_of(from))});
  for (Row* half : {&low, &high}) {
    const Row converted = c.code.temporary();
    c.code.convert(to, from, mode, converted, std::exchange(*half, converted));
  }
  const Type pair = size_of(to) == 1 ? U16 : U32;
  join(c, value_of(c.result_rows(c.operand(0), pair)), low, high, 8 * size_of(to));
  c.extend(c.operand(0), pair);
}

void cvt_pack(Context& c) {
  struct Field {
    u32 bits;
    bool is_signed;
  };
  c.require(".sat");
  const auto [bits, is_signed] = c.require<Field>({{".u2", {2, false}},
                                                   {".s2", {2, true}},
                                                   {".u4", {4, false}},
                                                   {".s4", {4, true}},
                                                   {".u8", {8, false}},
                                                   {".s8", {8, true}},
                                                   {".u16", {16, false}},
                                                   {".s16", {16, true}}});
  c.type_among({S32});
  if (bits < 16) c.type_among({U32});
  const u32 highest = (1U << (is_signed ? bits - 1 : bits)) - 1;
  const auto clamped = [&](size_t index) {
    const Row raised =
        c.code.evaluate({Max, S32}, {c.word(index), c.code.constant(is_signed ? ~highest : 0)});
    return c.code.evaluate({Min, S32}, {raised, c.code.constant(highest)});
  };
  const Row upper = clamped(1);
  if (bits < 16) join(c, upper, upper, c.word(3), bits);
  join(c, c.result(U32), clamped(2), upper, bits);
}

void cvt(Context& c) {
  if (c.take(".pack")) {
    cvt_pack(c);
    return;
  }
  const ir::Mode mode = mode_of(c);
  if (const auto small = c.take(kBytePairs)) {
    // Only the conversion to the small format saturates, and it must.
    const Type other = element_of(c.type_among({F32, F16x2}));
    convert_pair(c, mode.finite ? *small : other, mode.finite ? other : *small, mode);
    return;
  }
  const Type to = c.type();
  const Type from = c.type();
  if (element_of(to) != to) {
    convert_pair(c, element_of(to), from, mode);
    return;
  }
  const Operand& result = c.operand(0);
  c.code.convert(to, from, mode, value_of(c.result_rows(result, to)), c.source(1, from));
  c.extend(result, to);
}

}  // namespace

Family convert_instructions() { return {{"cvt", cvt}}; }

}  // namespace margay::ptx
