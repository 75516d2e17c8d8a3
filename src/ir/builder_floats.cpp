// The part of Builder that applies rounding modes and the other modifiers of floats.

#include <utility>

#include "ir/builder.h"

namespace margay::ir {
namespace {

using enum Opcode;
using enum Type;

Opcode rounded_form(Opcode opcode) {
  switch (opcode) {
    case Add: return AddRounded;
    case Sub: return SubRounded;
    case Mul: return MulRounded;
    case MulAdd: return MulAddRounded;
    case Div: return DivRounded;
    case Sqrt: return SqrtRounded;
    default: throw NotModelled{"this rounding mode"};
  }
}

Opcode to_integral(Rounding rounding) {
  switch (rounding) {
    case Rounding::NearestEven: return RoundEven;
    case Rounding::Zero: return Truncate;
    case Rounding::Down: return Floor;
    case Rounding::Up: return Ceiling;
    default: throw NotModelled{"this rounding mode"};
  }
}

bool is_small_float(Type type) { return type == F16 || type == BF16; }

Type paired(Type type) {
  if (!is_small_float(type)) return type;
  return type == F16 ? F16x2 : BF16x2;
}

u64 highest(Type type) { return ~u64{0} >> (64 - 8 * size_of(type) + (is_signed(type) ? 1 : 0)); }
s64 lowest(Type type) { return is_signed(type) ? static_cast<s64>(~highest(type)) : 0; }

}  // namespace

Value Builder::flushed(Type type, Value value) { return evaluate({Flush, type}, {value}); }

// Applies the meaning, and then whatever the mode does to a result.
void Builder::finish_float(Type type, Mode mode, Value result, Meaning meaning,
                           std::vector<Value> inputs) {
  const auto then = [&](Opcode next) {
    const Value partial = temporary(type);
    compute(meaning, partial, std::exchange(inputs, {partial}));
    meaning = {next, type};
  };
  if (mode.flushes && !meaning.flushes) then(Flush);
  if (mode.saturates) then(Saturate);
  if (mode.relu) then(Relu);
  compute(meaning, result, std::move(inputs));
}

void Builder::arithmetic(Opcode opcode, Type type, Mode mode, Value result,
                         std::vector<Value> inputs) {
  const bool directed = mode.rounding != Rounding::NearestEven;
  Meaning meaning{directed ? rounded_form(opcode) : opcode, paired(type), None, mode.flushes};
  if (mode.flushes && !is_defined(meaning)) {
    meaning.flushes = false;
    for (Value& input : inputs) input = flushed(type, input);
  }
  if (directed) inputs.emplace_back(constant(static_cast<u32>(mode.rounding)));
  finish_float(type, mode, result, meaning, std::move(inputs));
}

void Builder::convert(Type to, Type from, Mode mode, Value result, Value source) {
  if (element_of(to) != to || element_of(from) != from || to == U128 || from == U128) {
    throw NotModelled{"this conversion"};
  }
  if (is_integer(to) && is_integer(from)) {
    convert_integer(to, from, mode.saturates, result, source);
    return;
  }
  // Only a float is flushed, and not on its way to half. Hardware does it by adding minus zero,
  // which also changes a NaN.
  if (mode.flushes && from == BF16)
    source = evaluate({Convert, F32, std::exchange(from, F32)}, {source});
  if (mode.flushes && from == F32 && to != F16) {
    source = evaluate({Add, F32, None, true}, {source, constant(numerics::Format<float>::kSign)});
  }
  mode.flushes = mode.flushes && to == F32 && from == F64;
  // These formats have no arithmetic of their own.
  if ((to == TF32 || to == E4M3 || to == E5M2) && std::exchange(mode.relu, false)) {
    source = evaluate({Relu, from}, {source});
  }
  if (is_integer(to)) {
    convert_to_integer(to, from, mode, result, source);
  } else {
    convert_to_float(to, from, mode, result, source);
  }
}

void Builder::convert_integer(Type to, Type from, bool saturates, Value result, Value source) {
  if (saturates) {
    source = extended64(from, source);
    from = integer_type(8, is_signed(from));
    if (is_signed(from)) source = evaluate64({Max, from}, {source, constant64(lowest(to))});
    if (to != U64) source = evaluate64({Min, from}, {source, constant64(highest(to))});
  }
  // Extending by the source's sign can set bits that a narrow unsigned result must not have.
  if (size_of(from) < size_of(to) && size_of(to) != 4) {
    source = extended(from, source.low);
    from = integer_type(4, is_signed(from));
  }
  const Type narrower = size_of(from) < size_of(to) ? from : to;
  if (size_of(narrower) < 4) {
    compute({Convert, integer_type(4, is_signed(narrower)), narrower}, result.low, {source.low});
  } else if (size_of(narrower) == size_of(to)) {
    move(to, result, source);
  } else if (is_signed(from)) {
    compute({Convert, S64, S32}, result, {source.low});
  } else {
    move(to, result, source.low);
  }
}

void Builder::convert_to_integer(Type to, Type from, Mode mode, Value result, Value source) {
  if (is_small_float(from)) source = evaluate({Convert, F32, std::exchange(from, F32)}, {source});
  if (mode.rounding != Rounding::Zero) {
    const Value whole = temporary(from);
    compute({to_integral(mode.rounding), from}, whole, {std::exchange(source, whole)});
  }
  compute({Convert, to, from}, result, {source});
}

void Builder::convert_to_float(Type to, Type from, Mode mode, Value result, Value source) {
  // An exact step, to a type from which the catalogue converts.
  const auto pass_through = [&](Type wider) {
    const Value exact = temporary(wider);
    convert(wider, std::exchange(from, wider), {}, exact, std::exchange(source, exact));
  };
  if (is_integer(from) && size_of(from) < 4) pass_through(integer_type(4, is_signed(from)));
  if (is_integer(from) && size_of(from) == 4 && is_small_float(to)) pass_through(F64);
  if (is_small_float(from) && size_of(to) < 4) pass_through(F32);

  Meaning meaning{Convert, to, from, mode.flushes};
  std::vector<Value> inputs{source};
  if (to == from) {
    meaning = {mode.integral ? to_integral(mode.rounding) : Move, to};
  } else if (mode.integral) {
    const Value whole = temporary(from);
    compute({to_integral(mode.rounding), from}, whole, std::exchange(inputs, {whole}));
  } else if (mode.finite) {
    meaning.opcode = ConvertFinite;
  } else if (size_of(to) <= size_of(from) &&
             (mode.rounding != Rounding::NearestEven || !is_defined(meaning))) {
    meaning.opcode = ConvertRounded;
  }
  if (meaning.opcode == ConvertFinite || meaning.opcode == ConvertRounded) {
    inputs.emplace_back(constant(static_cast<u32>(mode.rounding)));
  }
  finish_float(to, mode, result, meaning, std::move(inputs));
}

}  // namespace margay::ir
