#include "ptx/instructions/modifiers.h"
#include "ptx/instructions/table.h"

namespace margay::ptx {
namespace {

using enum Opcode;
using enum Type;

Type floating(Context& c) { return c.type_among({F32, F64, F16, F16x2, BF16, BF16x2}); }

ir::Mode flush_mode(Context& c) { return {.flushes = c.take(".ftz")}; }

ir::Mode rounding_mode(Context& c) {
  return {c.take(kRoundings).value_or(ir::Rounding::NearestEven), c.take(".ftz")};
}

void apply(Context& c, Opcode opcode, ir::Mode mode, size_t inputs) {
  const Type type = floating(c);
  c.code.arithmetic(opcode, type, mode, c.result(type), c.sources(inputs, type));
}

template <Opcode Op, size_t Inputs>
void arithmetic(Context& c) {
  ir::Mode mode = rounding_mode(c);
  mode.saturates = c.take(".sat");
  mode.relu = Op == MulAdd && c.take(".relu");
  apply(c, Op, mode, Inputs);
}

template <Opcode Op>
void unary(Context& c) {
  apply(c, Op, flush_mode(c), 1);
}

template <Opcode Op>
void approximate(Context& c) {
  c.require(".approx");
  unary<Op>(c);
}

void div(Context& c) {
  const auto rough = c.take<Opcode>({{".approx", DivApprox}, {".full", DivFull}});
  apply(c, rough.value_or(Div), rounding_mode(c), 2);
}

void sqrt(Context& c) {
  const bool rough = c.take(".approx");
  apply(c, rough ? SqrtApprox : Sqrt, rounding_mode(c), 1);
}

void rcp(Context& c) {
  if (c.take(".approx")) {
    unary<RcpApprox>(c);
    return;
  }
  ir::Mode mode = rounding_mode(c);
  const Type type = floating(c);
  mode.flushes &= type == F32;  // LLVM writes .ftz on doubles too, where it does nothing.
  const Value one = c.code.constant64(Constant{S64, 1}.bits_as(type));
  c.code.arithmetic(Div, type, mode, c.result(type), {one, c.source(1, type)});
}

template <Opcode Plain, Opcode WithNan>
void min_or_max(Context& c) {
  const Opcode opcode = c.take(".NaN") ? WithNan : Plain;
  const ir::Mode mode = flush_mode(c);
  if (!c.take(".xorsign")) {
    apply(c, opcode, mode, 2);
    return;
  }
  c.require(".abs");
  const Type type = floating(c);
  const std::vector<Value> in = c.sources(2, type);
  const Row chosen = c.code.temporary();
  c.code.arithmetic(opcode, type, mode, chosen,
                    {c.code.evaluate({Abs, type}, {in[0]}), c.code.evaluate({Abs, type}, {in[1]})});
  c.code.compute({XorSign, type}, c.result(type), {chosen, in[0], in[1]});
}

void copysign(Context& c) {
  const Type type = floating(c);
  c.code.compute({CopySign, type}, c.result(type), {c.source(2, type), c.source(1, type)});
}

void testp(Context& c) {
  using enum ir::FloatClass;
  constexpr u32 kFinite = kIsZero | kIsSubnormal | kIsNormal;
  const u32 classes = c.require<u32>({{".finite", kFinite},
                                      {".infinite", kIsInfinite},
                                      {".number", kFinite | kIsInfinite},
                                      {".notanumber", kIsNan},
                                      {".normal", kIsNormal | kIsZero},
                                      {".subnormal", kIsSubnormal}});
  const Type type = floating(c);
  c.code.compute({InClass, type}, c.result(Pred), {c.source(1, type), c.code.constant(classes)});
}

}  // namespace

Family float_instructions() {
  return {
      {"add", arithmetic<Add, 2>},
      {"sub", arithmetic<Sub, 2>},
      {"mul", arithmetic<Mul, 2>},
      {"fma", arithmetic<MulAdd, 3>},
      {"mad", arithmetic<MulAdd, 3>},
      {"div", div},
      {"rcp", rcp},
      {"sqrt", sqrt},
      {"abs", unary<Abs>},
      {"neg", unary<Neg>},
      {"min", min_or_max<Min, MinNan>},
      {"max", min_or_max<Max, MaxNan>},
      {"copysign", copysign},
      {"testp", testp},
      {"rsqrt", approximate<RsqrtApprox>},
      {"sin", approximate<Sin>},
      {"cos", approximate<Cos>},
      {"lg2", approximate<Log2>},
      {"ex2", approximate<Exp2>},
      {"tanh", approximate<Tanh>},
  };
}

}  // namespace margay::ptx
