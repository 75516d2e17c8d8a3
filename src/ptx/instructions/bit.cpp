#include "ptx/instructions/table.h"

namespace margay::ptx {
namespace {

using enum Opcode;
using enum Type;

Type logical(Context& c) { return c.type_among({Pred, U16, U32, U64}); }
Type whole_rows(Context& c) { return c.type_among({U32, S32, U64, S64}); }

bool wraps(Context& c) { return c.require<bool>({{".wrap", true}, {".clamp", false}}); }

// A distance or length, taken modulo 32 if it wraps. The lane functions clamp.
Row amount(Context& c, size_t index, bool wrap) {
  const Row row = c.word(index);
  if (!wrap) return row;
  if (const auto known = c.code.constant_in(row)) return c.code.constant(*known % 32);
  return c.code.evaluate({And}, {row, c.code.constant(31)});
}

template <Opcode Op>
void logic(Context& c) {
  const Type type = logical(c);
  c.code.compute({Op, type}, c.result(type), c.sources(2, type));
}

void bit_not(Context& c) {
  const Type type = logical(c);
  c.code.compute({Xor, type}, c.result(type), {c.source(1, type), c.code.constant64(~u64{0})});
}

void cnot(Context& c) {
  const Type type = logical(c);
  const Row is_zero = c.code.evaluate({Equal, type}, {c.source(1, type), kZero});
  c.code.compute({Select, type}, c.result(type), {c.code.constant(1), kZero, is_zero});
}

void lop3(Context& c) {
  const auto combine = c.take<Opcode>({{".and", And}, {".or", Or}});
  c.type_among({U32});
  if (!combine) {
    c.code.compute({Logic3}, c.result(U32), c.sources(4, U32));
    return;
  }
  const auto [result, predicate] = c.result_pair(U32);
  const Row bits = c.code.evaluate({Logic3}, c.sources(4, U32));
  c.code.compute({*combine}, predicate,
                 {c.code.evaluate({NotEqual}, {bits, kZero}), c.predicate(5)});
  c.code.move(U32, result, bits);
}

template <Opcode Op>
void shift(Context& c) {
  const Type type = c.type_among({U16, S16, U32, S32, U64, S64});
  c.code.compute({Op, type}, c.result(type), {c.source(1, type), c.word(2)});
}

void shf(Context& c) {
  const auto opcode = c.require<Opcode>({{".l", FunnelLeft}, {".r", FunnelRight}});
  const bool wrap = wraps(c);
  c.type_among({U32});
  c.code.compute({opcode}, c.result(U32), {c.word(1), c.word(2), amount(c, 3, wrap)});
}

template <Opcode Op>
void count(Context& c) {
  const Type type = whole_rows(c);
  c.code.compute({Op, type}, c.result(U32), c.sources(1, type));
}

void bfind(Context& c) {
  if (!c.take(".shiftamt")) {
    count<FindHighest>(c);
    return;
  }
  const Type type = whole_rows(c);
  const Row position = c.code.evaluate({FindHighest, type}, c.sources(1, type));
  const Row distance = c.code.evaluate({Sub}, {c.code.constant(8 * size_of(type) - 1), position});
  c.code.compute({Max}, c.result(U32),  // All ones, for none, stays.
                 {distance, c.code.evaluate({ShiftRight, S32}, {position, c.code.constant(31)})});
}

void fns(Context& c) {
  c.type_among({U32});
  c.code.compute({FindNth}, c.result(U32), c.sources(3, U32));
}

void brev(Context& c) {
  const Type type = whole_rows(c);
  c.code.compute({Reverse, type}, c.result(type), c.sources(1, type));
}

void bfe(Context& c) {
  const Type type = whole_rows(c);
  c.code.compute({ExtractField, type}, c.result(type), {c.source(1, type), c.word(2), c.word(3)});
}

void bfi(Context& c) {
  const Type type = whole_rows(c);
  c.code.compute({InsertField, type}, c.result(type),
                 {c.source(1, type), c.source(2, type), c.word(3), c.word(4)});
}

void szext(Context& c) {
  const bool wrap = wraps(c);
  const Type type = c.type_among({U32, S32});
  c.code.compute({Extend, type}, c.result(type), {c.word(1), amount(c, 2, wrap)});
}

void bmsk(Context& c) {
  const bool wrap = wraps(c);
  c.type_among({U32});
  c.code.compute({FieldMask}, c.result(U32), {amount(c, 1, wrap), amount(c, 2, wrap)});
}

void prmt(Context& c) {
  using enum ir::PermuteMode;
  const auto mode = c.take<ir::PermuteMode>({{".f4e", Forward4},
                                             {".b4e", Backward4},
                                             {".rc8", Replicate8},
                                             {".ecl", ClampLeft},
                                             {".ecr", ClampRight},
                                             {".rc16", Replicate16}});
  c.type_among({U32});
  std::vector<Value> in = c.sources(3, U32);
  if (mode) in[2] = c.code.permute_selectors(*mode, in[2].low);
  c.code.compute({Permute}, c.result(U32), in);
}

}  // namespace

Family bit_instructions() {
  return {
      {"and", logic<And>},
      {"or", logic<Or>},
      {"xor", logic<Xor>},
      {"not", bit_not},
      {"cnot", cnot},
      {"lop3", lop3},
      {"shl", shift<ShiftLeft>},
      {"shr", shift<ShiftRight>},
      {"shf", shf},
      {"popc", count<PopCount>},
      {"clz", count<LeadingZeros>},
      {"bfind", bfind},
      {"fns", fns},
      {"brev", brev},
      {"bfe", bfe},
      {"bfi", bfi},
      {"szext", szext},
      {"bmsk", bmsk},
      {"prmt", prmt},
  };
}

}  // namespace margay::ptx
