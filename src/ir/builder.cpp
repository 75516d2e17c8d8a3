#include "ir/builder.h"

#include <array>
#include <utility>

namespace margay::ir {
namespace {

using enum Opcode;
using enum Type;

bool only_copies_bits(Opcode opcode) {
  return opcode == Move || opcode == Select || opcode == And || opcode == Or || opcode == Xor;
}

// Whether the result's low bits depend only on the operands' low bits.
bool wraps(Opcode opcode) {
  return opcode == Add || opcode == Sub || opcode == Mul || opcode == MulAdd || opcode == ShiftLeft;
}

bool ignores_sign(Opcode opcode) {
  return wraps(opcode) || opcode == AddCarry || opcode == Equal || opcode == NotEqual;
}

// The entry of the catalogue that stands for this meaning.
Meaning canonical(Meaning meaning) {
  Type& type = meaning.type;
  if (only_copies_bits(meaning.opcode)) {
    if (size_of(type) <= 8) type = size_of(type) == 8 ? U64 : U32;
  } else if (is_integer(type)) {
    if (ignores_sign(meaning.opcode)) type = unsigned_of(type);
    if (wraps(meaning.opcode) && size_of(type) < 4) type = U32;
  } else if (meaning.from == None) {
    if (type == F16) type = F16x2;
    if (type == BF16) type = BF16x2;
  }
  return meaning;
}

struct Comparison {
  Opcode opcode;
  bool swaps = false;
};

// By Condition, from Less on.
constexpr std::array<Comparison, 14> kComparisons{{
    {Less},
    {Equal},
    {LessEqual},
    {Less, true},
    {LessOrGreater},
    {LessEqual, true},
    {Ordered},
    {Unordered},
    {NotLessEqual, true},
    {NotLessOrGreater},
    {NotLess, true},
    {NotLessEqual},
    {NotEqual},
    {NotLess},
}};

// By PermuteMode: the four sets of selectors that the control's low bits choose from.
constexpr std::array<u64, 6> kPermuteModes{0x6543'5432'4321'3210, 0x0123'7012'6701'5670,
                                           0x3333'2222'1111'0000, 0x3333'3222'3211'3210,
                                           0x3210'2210'1110'0000, 0x3232'1010'3232'1010};

}  // namespace

Row Builder::constant(u32 bits) {
  const auto [entry, added] = constants_.try_emplace(bits, body_.constants.size());
  if (added) body_.constants.push_back(bits);
  return {Row::Bank::Constants, entry->second};
}

Value Builder::constant64(u64 bits) {
  const Row low = constant(static_cast<u32>(bits));
  return {low, constant(static_cast<u32>(bits >> 32))};
}

std::optional<u32> Builder::constant_in(Row row) const {
  if (row.bank != Row::Bank::Constants) return std::nullopt;
  return body_.constants[row.index];
}

Row Builder::temporary() {
  if (temporaries_in_use_ == temporaries_.size()) temporaries_.push_back(new_row());
  return temporaries_[temporaries_in_use_++];
}

Value Builder::temporary(Type type) {
  const Row low = temporary();
  return {low, rows_of(type) > 1 ? temporary() : kZero};
}

Instruction& Builder::begin(std::string text) {
  temporaries_in_use_ = 0;
  return body_.instructions.emplace_back(Instruction{.text = std::move(text)});
}

void Builder::refuse(std::string reason) { instruction().ops = {Unsupported{std::move(reason)}}; }

void Builder::compute(Meaning meaning, Value result, std::vector<Value> inputs) {
  compute_several(meaning, {result}, std::move(inputs));
}

void Builder::compute_several(Meaning meaning, std::vector<Value> results,
                              std::vector<Value> inputs) {
  meaning = canonical(meaning);
  const Type type = meaning.type;
  if (is_integer(type) && size_of(type) < 4 && meaning.from == None && !is_defined(meaning)) {
    const size_t narrow = meaning.opcode == ShiftRight ? 1 : inputs.size();
    for (size_t i = 0; i < narrow; ++i) inputs[i] = extended(type, inputs[i].low);
    meaning.type = integer_type(4, is_signed(type));
  }
  if (!is_defined(meaning)) throw NotModelled{"this combination of types and modifiers"};
  emit(Compute{meaning, std::move(results), std::move(inputs)});
}

Row Builder::evaluate(Meaning meaning, std::vector<Value> inputs) {
  const Row result = temporary();
  compute(meaning, result, std::move(inputs));
  return result;
}

Value Builder::evaluate64(Meaning meaning, std::vector<Value> inputs) {
  const Value result = temporary(U64);
  compute(meaning, result, std::move(inputs));
  return result;
}

void Builder::move(Type type, Value result, Value source) {
  compute({Move, type}, result, {source});
}

Row Builder::inverted(Row row) {
  if (const auto bits = constant_in(row)) return constant(~*bits);
  return evaluate({Xor}, {row, constant(~0U)});
}

Row Builder::extended(Type type, Row row) {
  if (size_of(type) >= 4) return row;
  if (const auto bits = constant_in(row)) {
    const u32 unused = 32 - 8 * size_of(type);
    const u32 top = *bits << unused;
    return constant(is_signed(type) ? static_cast<s32>(top) >> unused : top >> unused);
  }
  return evaluate({Convert, integer_type(4, is_signed(type)), type}, {row});
}

Value Builder::extended64(Type type, Value value) {
  if (size_of(type) == 8) return value;
  const Row low = extended(type, value.low);
  return {low, is_signed(type) ? evaluate({ShiftRight, S32}, {low, constant(31)}) : kZero};
}

Row Builder::high_half(Row row) { return evaluate({ShiftRight}, {row, constant(16)}); }

void Builder::compare(Condition condition, Type type, Row result, Value a, Value b, bool flushes) {
  if (condition == Condition::Never || condition == Condition::Always) {
    move(Pred, result, truth(condition == Condition::Always));
    return;
  }
  if (flushes) {
    a = flushed(type, a);
    b = flushed(type, b);
  }
  if (type == F16 || type == BF16) {
    a = evaluate({Convert, F32, type}, {a});
    b = evaluate({Convert, F32, type}, {b});
    type = F32;
  }
  auto [opcode, swaps] = kComparisons[static_cast<size_t>(condition) - 1];
  if (opcode == LessOrGreater && is_integer(type)) opcode = NotEqual;
  if (swaps) std::swap(a, b);
  compute({opcode, type}, result, {a, b});
}

Row Builder::permute_selectors(PermuteMode mode, Row control) {
  const Row distance = evaluate({Mul}, {evaluate({And}, {control, constant(3)}), constant(16)});
  const Value sets = constant64(kPermuteModes[static_cast<size_t>(mode)]);
  return evaluate({ShiftRight, U64}, {sets, distance});
}

}  // namespace margay::ir
