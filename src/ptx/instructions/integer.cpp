#include "ptx/instructions/table.h"

namespace margay::ptx {
namespace {

using enum Opcode;
using enum Type;

enum class Part : u8 { Low, High, Wide };
constexpr Names<Part> kParts{{".lo", Part::Low}, {".hi", Part::High}, {".wide", Part::Wide}};

Type integer(Context& c) { return c.type_among({U16, S16, U32, S32, U64, S64, U16x2, S16x2}); }
Type doubled(Type type) { return ir::integer_type(2 * size_of(type), is_signed(type)); }

// How an instruction uses the carry flag. As in hardware, a subtraction adds the complement, so
// after one the flag is set if there was no borrow.
struct Carries {
  bool in;
  bool out;
  explicit operator bool() const { return in || out; }
};

void add_with_carry(Context& c, Type type, Carries carries, Value a, Value b, bool subtracts) {
  if (subtracts) b = {c.code.inverted(b.low), rows_of(type) == 2 ? c.code.inverted(b.high) : kZero};
  c.code.compute_several({AddCarry, type},
                         {c.result(type), carries.out ? c.routine.carry() : kZero},
                         {a, b, carries.in ? c.routine.carry() : c.code.truth(subtracts)});
}

template <Opcode Op, bool CarryIn>
void add_or_subtract(Context& c) {
  const Carries carries{CarryIn, c.take(".cc")};
  const bool saturates = !carries && c.take(".sat");
  const Type type = integer(c);
  const std::vector<Value> in = c.sources(2, type);
  if (carries) {
    add_with_carry(c, type, carries, in[0], in[1], Op == Sub);
  } else {
    const Opcode saturating = Op == Add ? AddSaturated : SubSaturated;
    c.code.compute({saturates ? saturating : Op, type}, c.result(type), in);
  }
}

void multiply_into(Context& c, Value result, Part part, Type type) {
  const std::vector<Value> in = c.sources(2, type);
  if (part == Part::Low || size_of(type) > 2) {
    c.code.compute({part == Part::Low    ? Mul
                    : part == Part::High ? MulHigh
                                         : MulWide,
                    type},
                   result, in);
    return;
  }
  const std::vector<Value> wide{c.code.extended(type, in[0].low), c.code.extended(type, in[1].low)};
  if (part == Part::Wide) {
    c.code.compute({Mul}, result, wide);
  } else {
    c.code.compute({ShiftRight}, result, {c.code.evaluate({Mul}, wide), c.code.constant(16)});
  }
}

void mul(Context& c) {
  const Part part = c.require(kParts);
  const Type type = integer(c);
  multiply_into(c, c.result(part == Part::Wide ? doubled(type) : type), part, type);
}

template <bool CarryIn>
void mad(Context& c) {
  const Part part = c.require(kParts);
  const Carries carries{CarryIn, c.take(".cc")};
  const bool saturates = !carries && part == Part::High && c.take(".sat");
  const Type type = integer(c);
  const Type sum = part == Part::Wide ? doubled(type) : type;
  const Value addend = c.source(3, sum);
  if (!carries && (part == Part::Low || (part == Part::Wide && size_of(type) == 4))) {
    c.code.compute({part == Part::Low ? MulAdd : MulAddWide, type}, c.result(sum),
                   {c.source(1, type), c.source(2, type), addend});
    return;
  }
  const Value product = c.code.temporary(sum);
  multiply_into(c, product, part, type);
  if (carries) {
    add_with_carry(c, sum, carries, product, addend, false);
  } else {
    c.code.compute({saturates ? AddSaturated : Add, sum}, c.result(sum), {product, addend});
  }
}

// The low or the high 32 bits of a 48-bit product.
template <bool Adds>
void multiply24(Context& c) {
  const bool high = c.require<bool>({{".lo", false}, {".hi", true}});
  const bool saturates = Adds && high && c.take(".sat");
  const Type type = c.type_among({U32, S32});
  std::vector<Value> in = c.sources(2, type);
  for (Value& factor : in) factor = c.code.evaluate({Extend, type}, {factor, c.code.constant(24)});
  const Value addend = Adds ? c.source(3, type) : kZero;
  if (!high) {
    c.code.compute({MulAdd}, c.result(type), {in[0], in[1], addend});
    return;
  }
  const Value product = c.code.evaluate64({MulWide, type}, in);
  const Row part = c.code.evaluate({ShiftRight, U64}, {product, c.code.constant(16)});
  c.code.compute({saturates ? AddSaturated : Add, type}, c.result(type), {part, addend});
}

template <Opcode Op, size_t Inputs>
void plain(Context& c) {
  const Type type = integer(c);
  c.code.compute({Op, type}, c.result(type), c.sources(Inputs, type));
}

template <Opcode Op>
void min_or_max(Context& c) {
  if (!c.take(".relu")) {
    plain<Op, 2>(c);
    return;
  }
  const Type type = c.type_among({S32, S16x2});
  c.code.compute({Max, type}, c.result(type),
                 {c.code.evaluate({Op, type}, c.sources(2, type)), kZero});
}

void neg(Context& c) {
  const Type type = integer(c);
  c.code.compute({Sub, type}, c.result(type), {kZero, c.source(1, type)});
}

void sad(Context& c) {
  const Type type = integer(c);
  const Value difference = c.code.temporary(type);
  c.code.compute({AbsDifference, type}, difference, c.sources(2, type));
  c.code.compute({Add, type}, c.result(type), {difference, c.source(3, type)});
}

template <Opcode Op>
void dot(Context& c) {
  const bool high = Op == Dot2 && c.require<bool>({{".lo", false}, {".hi", true}});
  const Type a = ir::integer_type(Op == Dot2 ? 2 : 1, is_signed(c.type_among({U32, S32})));
  const Type b = ir::integer_type(1, is_signed(c.type_among({U32, S32})));
  std::vector<Value> in = c.sources(3, U32);
  if (high) in[1] = c.code.high_half(in[1].low);
  c.code.compute({Op, a, b}, c.result(U32), in);
}

}  // namespace

Family integer_instructions() {
  return {
      {"add", add_or_subtract<Add, false>},
      {"addc", add_or_subtract<Add, true>},
      {"sub", add_or_subtract<Sub, false>},
      {"subc", add_or_subtract<Sub, true>},
      {"mul", mul},
      {"mad", mad<false>},
      {"madc", mad<true>},
      {"mul24", multiply24<false>},
      {"mad24", multiply24<true>},
      {"div", plain<Div, 2>},
      {"rem", plain<Rem, 2>},
      {"abs", plain<Abs, 1>},
      {"neg", neg},
      {"min", min_or_max<Min>},
      {"max", min_or_max<Max>},
      {"sad", sad},
      {"dp2a", dot<Dot2>},
      {"dp4a", dot<Dot4>},
  };
}

}  // namespace margay::ptx
