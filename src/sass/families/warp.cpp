// What lanes and warps do together.
//
// A collective acts on the lanes that are at it, and it is WARPSYNC that waits. On hardware that
// also joins lanes that came by different calls, and with .COLLECTIVE ones at different
// instructions. Here those stay on their own paths, so the collectives that follow such a WARPSYNC
// name its lanes as their members.

#include "sass/families/common.h"

namespace margay::sass {
namespace {

using enum Opcode;
using Kind = ir::Collective::Kind;

void collective(Lowering& in, Kind kind, std::vector<Row> results, std::vector<Row> inputs) {
  while (!results.empty() && results.back() == kZero) results.pop_back();
  const std::optional<Row> members = in.instruction().guard ? std::nullopt : in.gathered;
  in.emit(ir::Collective{kind, members, std::move(results), std::move(inputs)});
}

// WARPSYNC mask. With .EXCLUSIVE, lanes with different masks go on one group at a time.
void synchronise(Lowering& in) {
  const bool until_end = in.has("COLLECTIVE");
  const bool binds = until_end || in.has("EXCLUSIVE") || !in.function().is_kernel;
  Row members = in.has("ALL") ? in.truth(true) : in.word();
  if (until_end) in.immediate();
  in.gathered.reset();
  if (binds && !in.instruction().guard) {
    in.gathered = in.registers().row(Hidden::Members);
    in.move(Type::U32, *in.gathered, members);
  }
  in.emit(ir::Collective{Kind::Sync, members});
}

void end_collective(Lowering& in) { in.gathered.reset(); }

// SHFL in range, d, value, lane or distance, segment and clamp
void shuffle(Lowering& in) {
  const Kind kind = in.pick<Kind>({{"IDX", Kind::ShuffleIndex},
                                   {"UP", Kind::ShuffleUp},
                                   {"DOWN", Kind::ShuffleDown},
                                   {"BFLY", Kind::ShuffleButterfly}});
  const Row in_range = in.predicate_result();
  const Row result = in.result();
  collective(in, kind, {result, in_range}, {in.word(), in.word(), in.word()});
}

// VOTE [ballot,] outcome, predicate
void vote(Lowering& in) {
  const size_t outcome = in.pick<size_t>({{"ALL", 1}, {"ANY", 2}, {"EQ", 3}});
  std::vector<Row> results(4);
  if (!in.next_is_predicate()) results[0] = in.result();
  results[outcome] = in.predicate_result();
  collective(in, Kind::Vote, std::move(results), {in.predicate()});
}

// MATCH.ANY lanes, value; MATCH.ALL all equal, lanes, value
void match(Lowering& in) {
  const Kind kind = in.pick<Kind>({{"ANY", Kind::MatchAny}, {"ALL", Kind::MatchAll}});
  const Row all_equal = in.optional_predicate_result();
  const Row lanes = in.result();
  const Value value = in.integer(in.has("U64") ? Type::U64 : Type::U32);
  collective(in, kind, {lanes, all_equal}, {value.low, value.high});
}

void reduce(Lowering& in) {
  const bool is_signed = in.has("S32");
  const Kind kind = in.pick({{"SUM", Kind::ReduceAdd},
                             {"OR", Kind::ReduceOr},
                             {"XOR", Kind::ReduceXor},
                             {"MIN", is_signed ? Kind::ReduceMinSigned : Kind::ReduceMinUnsigned},
                             {"MAX", is_signed ? Kind::ReduceMaxSigned : Kind::ReduceMaxUnsigned}},
                            Kind::ReduceAnd);
  const Row result = in.result();
  collective(in, kind, {result}, {in.word()});
}

// ELECT elected, lane, PT
void elect(Lowering& in) {
  const Row elected = in.predicate_result();
  const Row lane = in.result();
  if (!in.is_true(in.predicate())) throw NotModelled{"an election among some of the lanes"};
  collective(in, Kind::Elect, {lane, elected}, {});
}

// A guard picks the lanes that R2UR reads and compares, but every lane sees the register written.
void chosen_register_to_uniform(Lowering& in, Row differs, Row result, Row value) {
  const Row chosen = take_guard(in);
  const Row ballot = in.temporary();
  const Row any = in.temporary();
  const Row first = in.temporary();
  in.emit(ir::Collective{Kind::Vote, std::nullopt, {ballot, kZero, any}, {chosen}});
  const Row lane = in.evaluate({LeadingZeros}, {in.evaluate({Reverse}, {ballot})});
  in.emit(
      ir::Collective{Kind::ShuffleIndex, std::nullopt, {first}, {value, lane, in.constant(31)}});
  if (differs != kZero) {
    Row outcome = in.evaluate({NotEqual}, {value, first});
    if (in.has("OR")) outcome = in.evaluate({Or}, {outcome, differs});
    in.select(Type::Pred, differs, outcome, differs, chosen);
  }
  in.select(Type::U32, result, first, result, any);
}

// R2UR [differs,] d, value: d is the first lane's value, and each lane is told if its own differs.
// The compiler asks that unless it knows that they agree.
void register_to_uniform(Lowering& in) {
  in.modifiers().ignore({"BROADCAST"});
  const Row differs = in.optional_predicate_result();
  const Row result = in.result();
  const Row value = in.word();
  if (in.instruction().guard) return chosen_register_to_uniform(in, differs, result, value);
  if (differs == kZero) return in.move(Type::U32, result, value);
  const Row first = in.temporary();
  in.emit(ir::Collective{Kind::First, std::nullopt, {first}, {value}});
  combine(in, Or, differs, in.evaluate({NotEqual}, {value, first}), in.has("OR") ? differs : kZero);
  in.move(Type::U32, result, first);
}

// BAR id [, threads] [, predicate]. One register can hold both: the count in its high half.
void barrier(Lowering& in) {
  using enum ir::Barrier::Kind;
  in.modifiers().ignore({"DEFER_BLOCKING"});
  const bool reduces = in.has("RED");
  ir::Barrier op{reduces ? in.pick<ir::Barrier::Kind>({{"POPC", Count}, {"AND", All}, {"OR", Any}})
                         : in.pick<ir::Barrier::Kind>({{"SYNC", Sync}, {"ARV", Arrive}})};
  op.id = in.word();
  if (in.operands_left() > (reduces ? 1 : 0)) op.threads = in.word();
  if (op.threads == op.id && !in.constant_in(op.id)) {
    op.threads = in.high_half(op.id);
    op.id = in.evaluate({And}, {op.id, in.constant(0xf)});
  }
  if (reduces) {
    op.predicate = in.predicate();
    op.result = in.registers().row(Hidden::BarrierResult);
  }
  in.emit(op);
}

// B2R.RESULT count [, outcome]: what the last reducing barrier found.
void barrier_result(Lowering& in) {
  in.pick<bool>({{"RESULT", true}});
  const Row found = in.registers().row(Hidden::BarrierResult);
  const Row count = in.result();
  const Row outcome = in.optional_predicate_result();
  if (count != kZero) in.move(Type::U32, count, found);
  if (outcome != kZero) in.compute({NotEqual}, outcome, {found, kZero});
}

constexpr Form kForms[] = {
    {"WARPSYNC", synchronise}, {"ENDCOLLECTIVE", end_collective},
    {"SHFL", shuffle},         {"VOTE", vote},
    {"VOTEU", vote},           {"MATCH", match},
    {"REDUX", reduce},         {"CREDUX", reduce},
    {"ELECT", elect},          {"R2UR", register_to_uniform},
    {"BAR", barrier},          {"B2R", barrier_result},
};

}  // namespace

Forms warp_forms() { return kForms; }

}  // namespace margay::sass
