// Conversions. Of two types among the modifiers, the result's comes first.

#include "sass/families/common.h"

namespace margay::sass {
namespace {

using enum Opcode;
using enum Type;

Type take_float_type(Lowering& in, Type otherwise = F32) {
  return in.pick({{"F16", F16},
                  {"BF16", BF16},
                  {"F32", F32},
                  {"F64", F64},
                  {"TF32", TF32},
                  {"E4M3", E4M3},
                  {"E5M2", E5M2}},
                 otherwise);
}

Type take_integer_type(Lowering& in) {
  return in.pick({{"U8", U8},
                  {"S8", S8},
                  {"U16", U16},
                  {"S16", S16},
                  {"U32", U32},
                  {"S32", S32},
                  {"U64", U64},
                  {"S64", S64}},
                 S32);
}

ir::Mode to_whole_number(Lowering& in) {
  using enum ir::Rounding;
  return {.rounding = in.pick({{"TRUNC", Zero}, {"FLOOR", Down}, {"CEIL", Up}}, NearestEven),
          .flushes = in.has("FTZ")};
}

Value source(Lowering& in, Type type) {
  if (size_of(type) < 4) return selected_part(in, type);
  return is_float(type) ? in.real(type) : in.integer(type);
}

// d, a
void convert(Lowering& in, Type to, Type from, ir::Mode mode) {
  const Value result = in.result(to);
  in.convert(to, from, mode, result, source(in, from));
  if (to == F16 || to == BF16) in.compute({Pack}, result, {result, kZero});
}

void float_to_float(Lowering& in) {
  const Type to = take_float_type(in);
  const Type from = take_float_type(in, to);
  convert(in, to, from, float_mode(in));
}

void round(Lowering& in) {
  const Type type = take_float_type(in);
  ir::Mode mode = to_whole_number(in);
  mode.integral = true;
  convert(in, type, type, mode);
}

// The lane functions turn a NaN into zero just where the compiler asks for that with .NTZ.
void float_to_integer(Lowering& in) {
  const Type to = take_integer_type(in);
  const Type from = take_float_type(in);
  if (size_of(to) < 8 && size_of(from) < 8 && !in.has("NTZ")) in.refuse_modifiers();
  convert(in, to, from, to_whole_number(in));
}

void integer_to_float(Lowering& in) {
  const Type to = take_float_type(in);
  const Type from = take_integer_type(in);
  convert(in, to, from, float_mode(in));
}

void integer_to_integer(Lowering& in) {
  const Type to = take_integer_type(in);
  const Type from = take_integer_type(in);
  convert(in, to, from, {.saturates = in.has("SAT")});
}

Row converted(Lowering& in, Type to, Type from, ir::Mode mode, Value value) {
  const Row result = in.temporary();
  if (size_of(to) == 1 && std::exchange(mode.relu, false))
    value = in.evaluate({Relu, from}, {value});
  in.convert(to, from, mode, result, value);
  return result;
}

// Two bytes leave room above them for the low half of the next operand.
void pack(Lowering& in, Type type, Row result, Row low, Row high) {
  if (size_of(type) == 2) return in.compute({Pack}, result, {low, high});
  const Row bytes = in.evaluate({Permute}, {low, high, in.constant(0x40)});
  in.compute({Pack}, result, {bytes, selected_part(in, U16)});
}

// d, a, b, ...: a goes above b.
void convert_two(Lowering& in, Type to, Type from, ir::Mode mode) {
  const Row result = in.result();
  const Row high = converted(in, to, from, mode, source(in, from));
  const Row low = converted(in, to, from, mode, source(in, from));
  pack(in, to, result, low, high);
}

// I2IP d, a, b, c: b, then a above it, then as much of c as fits.
void integers_to_packed(Lowering& in) {
  const s32 width = in.pick<s32>({{"U2", 2},
                                  {"S2", -2},
                                  {"U4", 4},
                                  {"S4", -4},
                                  {"U8", 8},
                                  {"S8", -8},
                                  {"U16", 16},
                                  {"S16", -16}});
  if (!in.has("S32") || !in.has("SAT")) in.refuse_modifiers();
  const u32 bits = std::abs(width);
  const u32 highest = (1U << (width < 0 ? bits - 1 : bits)) - 1;
  const auto clamped = [&] {
    const Row value = in.evaluate({Min, S32}, {in.word(), in.constant(highest)});
    return in.evaluate({Max, S32}, {value, in.constant(width < 0 ? ~highest : 0)});
  };
  const Row result = in.result();
  const Row a = clamped();
  const Row both = in.evaluate({InsertField}, {a, clamped(), in.constant(bits), in.constant(bits)});
  in.peek().modifiers.take(std::to_string(32 - 2 * bits));
  in.compute({InsertField}, result, {in.word(), both, in.constant(2 * bits), in.constant(32)});
}

void floats_to_packed_integers(Lowering& in) {
  const Type to = take_integer_type(in);
  if (size_of(to) != 1 || take_float_type(in) != F32 || !in.has("NTZ")) in.refuse_modifiers();
  convert_two(in, to, F32, to_whole_number(in));
}

// d, b, ...: both elements come from b.
void convert_packed(Lowering& in, Type to, Type from, ir::Mode mode) {
  const Row result = in.result();
  const Row low = selected_part(in, from);
  const Row high = in.evaluate({ShiftRight}, {low, in.constant(8 * size_of(from))});
  const auto element = [&](Row row) {
    if (from != F16) return converted(in, to, from, mode, row);
    return converted(in, to, F32, mode, in.evaluate({Convert, F32, F16}, {row}));
  };
  const Row first = element(low);
  pack(in, to, result, first, element(high));
}

void floats_to_packed(Lowering& in) {
  const Type to = take_float_type(in, F16);
  const Type from = take_float_type(in);
  ir::Mode mode = float_mode(in);
  mode.relu = in.has("RELU");
  mode.finite = in.has("SATFINITE");
  const bool bytes = size_of(to) == 1;
  if (in.has(bytes ? "PACK_AB_MERGE_C" : "PACK_AB")) return convert_two(in, to, from, mode);
  if (in.has(bytes ? "UNPACK_B_MERGE_C" : "UNPACK_B")) return convert_packed(in, to, from, mode);
  if (!bytes && in.has("MERGE_C")) {
    convert(in, to, from, mode);
    if (in.word() != kZero) throw NotModelled{"merging with another value"};
    return;
  }
  if (to != TF32 || !in.has("PACK_B")) in.refuse_modifiers();
  const Row result = in.result();
  Value value = in.real(F32);
  if (std::exchange(mode.relu, false)) value = in.evaluate({Relu, F32}, {value});
  in.convert(to, from, mode, result, value);
}

constexpr Form kForms[] = {
    {"F2F", float_to_float},      {"FRND", round},
    {"F2I", float_to_integer},    {"I2F", integer_to_float},
    {"I2FP", integer_to_float},   {"I2I", integer_to_integer},
    {"I2IP", integers_to_packed}, {"F2IP", floats_to_packed_integers},
    {"F2FP", floats_to_packed},
};

}  // namespace

Forms conversion_forms() { return kForms; }

}  // namespace margay::sass
