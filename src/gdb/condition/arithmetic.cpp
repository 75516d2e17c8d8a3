#include "gdb/condition/arithmetic.h"

#include <algorithm>
#include <bit>

#include "support/error.h"

namespace margay::gdb::condition {
namespace {

using enum Op;

struct Operator {
  std::string_view symbol;
  Code on_signed;
  Code on_unsigned;
  Code on_reals;
  bool compares = false;
};

const Operator& operator_for(std::string_view symbol) {
  static const Operator kOperators[] = {
      {"+", {{Add}}, {{Add}}, {{RealAdd}}},
      {"-", {{Subtract}}, {{Subtract}}, {{RealSubtract}}},
      {"*", {{Multiply}}, {{Multiply}}, {{RealMultiply}}},
      {"/", {{DivideSigned}}, {{DivideUnsigned}}, {{RealDivide}}},
      {"%", {{RemainderSigned}}, {{RemainderUnsigned}}},
      {"<<", {{ShiftLeft}}, {{ShiftLeft}}},
      {">>", {{ShiftRightSigned}}, {{ShiftRightUnsigned}}},
      {"&", {{And}}, {{And}}},
      {"|", {{Or}}, {{Or}}},
      {"^", {{Xor}}, {{Xor}}},
      {"==", {{Equal}}, {{Equal}}, {{RealEqual}}, true},
      {"!=", {{Equal}, {Not}}, {{Equal}, {Not}}, {{RealEqual}, {Not}}, true},
      {"<", {{LessSigned}}, {{LessUnsigned}}, {{RealLess}}, true},
      {">", {{Swap}, {LessSigned}}, {{Swap}, {LessUnsigned}}, {{Swap}, {RealLess}}, true},
      {"<=",
       {{Swap}, {LessSigned}, {Not}},
       {{Swap}, {LessUnsigned}, {Not}},
       {{RealLessOrEqual}},
       true},
      {">=", {{LessSigned}, {Not}}, {{LessUnsigned}, {Not}}, {{Swap}, {RealLessOrEqual}}, true},
  };
  return *std::ranges::find(kOperators, symbol, &Operator::symbol);
}

bool is_real(const Type& type) { return type.kind == Type::Kind::Real; }

void append(Code& code, const Code& more) { code.insert(code.end(), more.begin(), more.end()); }

// Brings a 64-bit result back into its type's range.
void narrow(Operand& operand) {
  const Type& type = operand.type;
  if (type.size == 8) return;
  operand.code.push_back(
      is_real(type) ? Instruction{RealRoundToFloat}
                    : Instruction{type.is_signed ? SignExtend : ZeroExtend, 8 * type.size});
}

Type promoted(const Type& type) { return !is_real(type) && type.size < kInt.size ? kInt : type; }

Type common_type(Type a, Type b) {
  a = promoted(a);
  b = promoted(b);
  if (is_real(a) != is_real(b)) return is_real(a) ? a : b;
  if (a.size != b.size) return a.size > b.size ? a : b;
  return a.is_signed ? b : a;
}

Operand short_circuit(bool is_or, Operand left, Operand right) {
  Operand result = truth_of(std::move(left));
  const Code rest = truth_of(std::move(right)).code;
  result.code.push_back({Duplicate});
  if (!is_or) result.code.push_back({Not});
  append(result.code, {{JumpIf, rest.size() + 1}, {Pop}});
  append(result.code, rest);
  return result;
}

}  // namespace

Operand constant(u64 bits, Type type) {
  Operand operand{{{Constant64, bits}}, type};
  narrow(operand);
  return operand;
}

Operand value_of(Operand operand) {
  Type& type = operand.type;
  if (!std::exchange(operand.is_in_memory, false)) return operand;
  if (type.kind == Type::Kind::Array) {
    type = {Type::Kind::Integer, 8, false};
    return operand;
  }
  if (type.kind == Type::Kind::Record || type.size > 8 || type.size < (is_real(type) ? 4 : 1)) {
    throw Error("it computes with something that is not a plain number");
  }
  operand.code.push_back({static_cast<Op>(static_cast<u8>(Load8) + std::countr_zero(type.size))});
  if (!is_real(type)) narrow(operand);
  if (is_real(type) && type.size == 4) operand.code.push_back({RealFromFloatBits});
  return operand;
}

Operand convert(Operand operand, Type type) {
  operand = value_of(std::move(operand));
  const Type from = std::exchange(operand.type, type);
  if (is_real(from) != is_real(type)) {
    const Op to_real = from.is_signed ? RealFromSigned : RealFromUnsigned;
    operand.code.push_back({is_real(type) ? to_real : RealToSigned});
  } else if (from.size == type.size && from.is_signed == type.is_signed) {
    return operand;
  }
  narrow(operand);
  return operand;
}

Operand truth_of(Operand operand) { return apply("!=", std::move(operand), constant(0, kInt)); }

Operand apply(char unary, Operand operand) {
  switch (unary) {
    case '!': return apply("==", std::move(operand), constant(0, kInt));
    case '~': return apply("^", std::move(operand), constant(-1, kInt));
    case '-': return apply("*", std::move(operand), constant(-1, kInt));
    default: return apply("*", std::move(operand), constant(1, kInt));
  }
}

Operand apply(std::string_view binary, Operand left, Operand right) {
  if (binary == "&&" || binary == "||") {
    return short_circuit(binary == "||", std::move(left), std::move(right));
  }
  const Operator& chosen = operator_for(binary);
  const bool has_address = std::max(left.type.kind, right.type.kind) >= Type::Kind::Pointer;
  left = value_of(std::move(left));
  right = value_of(std::move(right));

  const bool shifts = binary == "<<" || binary == ">>";
  const Type type = shifts ? promoted(left.type) : common_type(left.type, right.type);
  const Code& code = is_real(type)    ? chosen.on_reals
                     : type.is_signed ? chosen.on_signed
                                      : chosen.on_unsigned;
  if (code.empty() || (has_address && !chosen.compares)) {
    throw Error("margay has no {} for those operands", binary);
  }

  Operand result = convert(std::move(left), type);
  append(result.code, convert(std::move(right), type).code);
  append(result.code, code);
  if (chosen.compares) {
    result.type = kInt;
  } else {
    narrow(result);
  }
  return result;
}

}  // namespace margay::gdb::condition
