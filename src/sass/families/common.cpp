#include "sass/families/common.h"

namespace margay::sass {

using enum Opcode;

ir::Mode float_mode(Lowering& in) {
  using enum ir::Rounding;
  return {.rounding =
              in.pick({{"RN", NearestEven}, {"RZ", Zero}, {"RM", Down}, {"RP", Up}}, NearestEven),
          .flushes = in.has("FTZ"),
          .saturates = in.has("SAT")};
}

ir::Condition comparison(Lowering& in) {
  using C = ir::Condition;
  return in.pick<C>({{"F", C::Never},
                     {"LT", C::Less},
                     {"EQ", C::Equal},
                     {"LE", C::LessEqual},
                     {"GT", C::Greater},
                     {"NE", C::NotEqual},
                     {"GE", C::GreaterEqual},
                     {"NUM", C::Ordered},
                     {"NAN", C::Unordered},
                     {"LTU", C::LessOrUnordered},
                     {"EQU", C::EqualOrUnordered},
                     {"LEU", C::LessEqualOrUnordered},
                     {"GTU", C::GreaterOrUnordered},
                     {"NEU", C::NotEqualOrUnordered},
                     {"GEU", C::GreaterEqualOrUnordered},
                     {"T", C::Always}});
}

Opcode combination(Lowering& in) {
  return in.pick<Opcode>({{"AND", And}, {"OR", Or}, {"XOR", Xor}});
}

void combine(Lowering& in, Opcode how, Row result, Row outcome, Row other) {
  if (result != kZero) in.compute({how}, result, {outcome, other});
}

void float_min_or_max(Lowering& in, Type type, size_t count, Value (*read)(Lowering&, Type)) {
  const ir::Mode mode{.flushes = in.has("FTZ")};
  const bool keeps_nan = in.has("NAN");
  // .XORSIGN compares magnitudes, and gives the result the product of the operands' signs.
  const bool xors_signs = count == 2 && in.has("XORSIGN");
  const Row result = in.result();
  std::vector<Value> signed_inputs;
  std::vector<Value> inputs;
  while (inputs.size() < count) {
    if (xors_signs && !std::exchange(in.peek().absolute, false)) in.refuse_modifiers();
    const Value input = signed_inputs.emplace_back(read(in, type));
    inputs.push_back(xors_signs ? in.evaluate({Abs, type}, {input}) : input);
  }
  const Row chosen = xors_signs ? in.temporary() : result;
  min_or_max(in, type, chosen, in.predicate(), [&](Opcode opcode, Value into) {
    if (keeps_nan) opcode = opcode == Min ? MinNan : MaxNan;
    Value so_far = inputs[0];
    for (size_t i = 1; i < inputs.size(); ++i) {
      const Value next = i + 1 == inputs.size() ? into : in.temporary();
      in.arithmetic(opcode, type, mode, next, {std::exchange(so_far, next), inputs[i]});
    }
  });
  if (xors_signs) in.compute({XorSign, type}, result, {chosen, signed_inputs[0], signed_inputs[1]});
}

Row selected_part(Lowering& in, Type type) {
  Modifiers& modifiers = in.peek().modifiers;
  const u32 byte =
      modifiers.pick<u32>({{"B0", 0}, {"B1", 1}, {"B2", 2}, {"B3", 3}, {"H0", 0}, {"H1", 2}})
          .value_or(0);
  const bool half = type == Type::F16 || type == Type::BF16;
  if (half && in.next_is(Operand::Kind::Number)) Lowering::refuse_operand(in.peek());
  const Row whole = half ? in.real(Type::F16x2).low : in.word();
  return byte == 0 ? whole : in.evaluate({ShiftRight}, {whole, in.constant(8 * byte)});
}

Row take_guard(Lowering& in) {
  const std::optional<ir::Guard> guard = std::exchange(in.instruction().guard, std::nullopt);
  if (!guard) return in.truth(true);
  return guard->negated ? in.inverted(guard->predicate) : guard->predicate;
}

ir::Address take_address(Lowering& in, ir::Space space) {
  using enum Type;
  using ir::Space;
  const bool wide = space == Space::Generic || space == Space::Global;
  if (wide && !in.has("E")) throw NotModelled{"a 32-bit global address"};
  AddressExpression& address = in.take(Operand::Kind::Memory).address;
  const auto read = [&](RegisterName name, bool pair) {
    return Value(in.registers().row(name), pair ? in.registers().row(name, 1) : kZero);
  };

  if (wide) address.modifiers.ignore({"64"});
  Value general = read(address.general, wide && !address.modifiers.take("U32"));
  const auto scale = address.modifiers.pick<u32>({{"X4", 2}, {"X8", 3}, {"X16", 4}});
  if (scale) general = in.evaluate({Opcode::ShiftLeft}, {general, in.constant(*scale)});
  const Value uniform = read(address.uniform, wide);
  if (general == Value() || uniform == Value()) {
    return {space, general == Value() ? uniform : general, address.offset};
  }
  const Value sum = in.temporary(wide ? U64 : U32);
  in.compute({Opcode::Add, wide ? U64 : U32}, sum, {general, uniform});
  return {space, sum, address.offset};
}

}  // namespace margay::sass
