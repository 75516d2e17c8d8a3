// Integer sums and products, with their carries.

#include <algorithm>

#include "sass/families/common.h"

namespace margay::sass {
namespace {

using enum Opcode;
using enum Type;

// With three terms the carry can be 2: the first predicate says at least 1, the second says 2.
struct Carries {
  std::array<Row, 2> out;
  std::vector<Row> in;
};

void take_carries_out(Lowering& in, Carries& carries) {
  for (Row& carry : carries.out) carry = in.optional_predicate_result();
}

void take_carries_in(Lowering& in, Carries& carries) {
  if (!in.has("X")) return;
  do {
    if (const Row carry = in.predicate(); carry != kZero) carries.in.push_back(carry);
  } while (in.next_is_predicate());
}

void add_plainly(Lowering& in, Type type, Value result, std::vector<Term> terms) {
  std::erase_if(terms, [](const Term& term) { return term.value == Value() && !term.inverted; });
  std::ranges::sort(terms, {}, &Term::negated);
  if (terms.empty() || terms[0].negated) terms.insert(terms.begin(), Term{});
  for (Term& term : terms) term.value = in.value_of({term.value, false, term.inverted}, type);

  Value sum = terms[0].value;
  if (terms.size() == 1) return in.move(type, result, sum);
  if (terms.size() == 3 && type == U32 && !terms[2].negated) {
    return in.compute({Add3}, result, {sum, terms[1].value, terms[2].value});
  }
  for (size_t i = 1; i < terms.size(); ++i) {
    const Value next = i + 1 == terms.size() ? result : in.temporary(type);
    in.compute({terms[i].negated ? Sub : Add, type}, next,
               {std::exchange(sum, next), terms[i].value});
  }
}

void add_terms(Lowering& in, Type type, Value result, std::vector<Term> terms, Carries carries) {
  if (carries.in.empty() && carries.out == std::array{kZero, kZero}) {
    return add_plainly(in, type, result, std::move(terms));
  }
  // -x is ~x + 1, which carries even when x is zero.
  std::vector<Value> inputs;
  for (const Term& term : terms) {
    if (term.negated) carries.in.push_back(in.truth(true));
    const Value value = in.value_of({term.value, false, term.negated || term.inverted}, type);
    if (value != Value()) inputs.push_back(value);
  }
  const bool simple = inputs.size() <= 2 && carries.in.size() <= 1 && carries.out[1] == kZero;
  if (!simple && (type != U32 || carries.in.size() > 2)) throw NotModelled{"so many carries"};
  inputs.resize(simple ? 2 : 3);
  carries.in.resize(simple ? 1 : 2);
  inputs.insert(inputs.end(), carries.in.begin(), carries.in.end());
  if (simple) {
    in.compute_several({AddCarry, type}, {result, carries.out[0]}, std::move(inputs));
  } else {
    in.compute_several({Add3Carry}, {result, carries.out[0], carries.out[1]}, std::move(inputs));
  }
}

// IADD3 d, [carry, [carry,]] a, b, c [, carry, carry]
template <size_t kTerms>
void add(Lowering& in) {
  const Type type = in.has("64") ? U64 : U32;
  const Value result = in.result(type);
  Carries carries;
  take_carries_out(in, carries);
  std::vector<Term> terms;
  while (terms.size() < kTerms) terms.push_back(in.term(type));
  take_carries_in(in, carries);
  add_terms(in, type, result, std::move(terms), carries);
}

// LEA d, [carry,] a, b, [a's high word,] distance [, carry]: d = (a << distance) + b
void shift_and_add(Lowering& in) {
  const bool high = in.has("HI");
  const bool extends = in.has("SX32");
  const Row result = in.result();
  Carries carries;
  take_carries_out(in, carries);
  Term a = in.term();  // Its sign applies after the shift.
  const Term b = in.term();
  const Row a_high = high && !extends ? in.word() : kZero;
  const u32 distance = in.immediate() & 31;
  take_carries_in(in, carries);

  if (!high && carries.in.empty() && carries.out[0] == kZero && !a.inverted) {
    const u32 factor = (a.negated ? ~0U : 1U) << distance;
    return in.compute({MulAdd}, result, {a.value, in.constant(factor), in.value_of(b)});
  }
  if (!high) {
    a.value = in.evaluate({ShiftLeft}, {a.value, in.constant(distance)});
  } else if (extends) {
    a.value = in.evaluate({ShiftRight, S32}, {a.value, in.constant(32 - distance)});
  } else {
    a.value = in.evaluate({FunnelLeft}, {a.value, a_high, in.constant(distance)});
  }
  add_terms(in, U32, result, {a, b}, carries);
}

// IMAD d, [carry,] a, b, c [, carry]. With .WIDE or .HI, c and the sum have 64 bits.
void multiply_and_add(Lowering& in) {
  in.modifiers().ignore({"MOV", "SHL", "IADD"});  // nvdisasm's remarks on the operands.
  const Type factors = in.has("U32") ? U32 : S32;
  const bool high = in.has("HI");
  const Type type = high || in.has("WIDE") ? U64 : U32;
  const Value result = high ? Value(kZero, in.result()) : in.result(type);
  Carries carries;
  take_carries_out(in, carries);
  if (type == U64 && in.peek().negated) Lowering::refuse_operand(in.peek());
  const Row a = in.word();
  if (type == U64 && in.peek().negated) Lowering::refuse_operand(in.peek());
  const Row b = in.word();
  const Term c = in.term(type);
  take_carries_in(in, carries);

  if (a == kZero || b == kZero) return add_terms(in, type, result, {c}, carries);
  if (type == U32 && in.constant_in(b) == 1) return add_terms(in, U32, result, {{a}, c}, carries);
  const bool wide = type == U64;
  const ir::Meaning multiply{wide ? MulWide : Mul, factors};
  if (!carries.in.empty() || carries.out[0] != kZero) {
    const Value product = in.temporary(type);
    in.compute(multiply, product, {a, b});
    add_terms(in, type, result, {{product}, c}, carries);
  } else if (c.value == Value() && !c.inverted) {
    in.compute(multiply, result, {a, b});
  } else {
    in.compute({wide ? MulAddWide : MulAdd, factors}, result, {a, b, in.value_of(c, type)});
  }
}

void absolute(Lowering& in) {
  const Row result = in.result();
  in.compute({Abs, S32}, result, {in.word()});
}

// VABSDIFF d, a, b, c: d = |a - b| + c
void absolute_difference(Lowering& in) {
  const Type type = in.has("U32") ? U32 : S32;
  const Row result = in.result();
  const Row difference = in.evaluate({AbsDifference, type}, {in.word(), in.word()});
  in.compute({Add}, result, {difference, in.word()});
}

// IDP.4A.U8.S8 and IDP.2A.HI.S16.U8 d, a, b, c
void dot_product(Lowering& in) {
  const Opcode opcode = in.pick<Opcode>({{"4A", Dot4}, {"2A", Dot2}});
  const bool high = in.pick({{"LO", false}, {"HI", true}}, false);
  const Type a_type = in.pick<Type>({{"U8", U8}, {"S8", S8}, {"U16", U16}, {"S16", S16}});
  const Type b_type = in.pick<Type>({{"U8", U8}, {"S8", S8}});
  const Row result = in.result();
  const Row a = in.word();
  const Row b = high ? in.high_half(in.word()) : in.word();
  in.compute({opcode, a_type, b_type}, result, {a, b, in.word()});
}

constexpr Form kForms[] = {
    {"IADD", add<2>},           {"IADD3", add<3>},  {"LEA", shift_and_add},
    {"IMAD", multiply_and_add}, {"IABS", absolute}, {"VABSDIFF", absolute_difference},
    {"IDP", dot_product},
};

}  // namespace

Forms integer_forms() { return kForms; }

}  // namespace margay::sass
