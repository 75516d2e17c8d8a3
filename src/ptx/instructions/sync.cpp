#include "ptx/instructions/table.h"

namespace margay::ptx {
namespace {

using enum Type;
using enum ir::Collective::Kind;
using Kind = ir::Collective::Kind;

std::optional<Row> word_if(Context& c, bool given, size_t index) {
  return given ? std::optional(c.word(index)) : std::nullopt;
}

void shfl(Context& c) {
  const bool syncs = c.take(".sync");
  const auto kind = c.require<Kind>({{".idx", ShuffleIndex},
                                     {".up", ShuffleUp},
                                     {".down", ShuffleDown},
                                     {".bfly", ShuffleButterfly}});
  c.type_among({U32});
  const auto [value, in_range] = c.result_pair(U32);
  c.code.emit(ir::Collective{
      kind, word_if(c, syncs, 4), {value, in_range}, {c.word(1), c.word(2), c.word(3)}});
}

void vote(Context& c) {
  const bool syncs = c.take(".sync");
  const auto wanted = c.require<size_t>({{".ballot", 0}, {".all", 1}, {".any", 2}, {".uni", 3}});
  const Type type = c.type_among({wanted == 0 ? U32 : Pred});
  std::vector<Row> results(wanted);
  results.push_back(c.result(type).low);
  c.code.emit(ir::Collective{Vote, word_if(c, syncs, 2), results, {c.predicate(1)}});
}

void match(Context& c) {
  c.require(".sync");
  const auto kind = c.require<Kind>({{".any", MatchAny}, {".all", MatchAll}});
  const Type type = c.type_among({U32, U64});
  const auto [lanes, all_equal] = c.result_pair(U32);
  const Value value = c.source(1, type);
  c.code.emit(ir::Collective{kind,
                             c.word(2),
                             kind == MatchAll ? std::vector{lanes, all_equal} : std::vector{lanes},
                             {value.low, value.high}});
}

void redux(Context& c) {
  c.require(".sync");
  const bool is_signed = c.type_among({U32, S32}) == S32;
  const auto kind = c.require<Kind>({{".add", ReduceAdd},
                                     {".min", is_signed ? ReduceMinSigned : ReduceMinUnsigned},
                                     {".max", is_signed ? ReduceMaxSigned : ReduceMaxUnsigned},
                                     {".and", ReduceAnd},
                                     {".or", ReduceOr},
                                     {".xor", ReduceXor}});
  c.code.emit(ir::Collective{kind, c.word(2), {c.result(U32).low}, {c.word(1)}});
}

void elect(Context& c) {
  c.require(".sync");
  const auto [lane, elected] = c.result_pair(U32);
  c.code.emit(ir::Collective{Elect, c.word(1), {lane, elected}});
}

void activemask(Context& c) {
  c.type_among({U32});
  c.code.emit(ir::ReadSpecial{ir::Special::ActiveLanes, c.result(U32)});
}

// bar.red d, id{, threads}, predicate
void reducing_barrier(Context& c) {
  using enum ir::Barrier::Kind;
  const auto kind = c.require<ir::Barrier::Kind>({{".popc", Count}, {".and", All}, {".or", Any}});
  const Type type = c.type_among({kind == Count ? U32 : Pred});
  const bool counted = c.operand_count() > 3;
  c.code.emit(ir::Barrier{kind, c.word(1), word_if(c, counted, 2), c.predicate(counted ? 3 : 2),
                          c.result(type).low});
}

void barrier(Context& c) {
  c.allow({".cta", ".aligned"});
  if (c.take(".warp")) {
    c.require(".sync");
    c.code.emit(ir::Collective{Kind::Sync, c.word(0)});
  } else if (c.take(".red")) {
    reducing_barrier(c);
  } else {
    const auto kind = c.require<ir::Barrier::Kind>(
        {{".sync", ir::Barrier::Kind::Sync}, {".arrive", ir::Barrier::Kind::Arrive}});
    c.code.emit(ir::Barrier{kind, c.word(0), word_if(c, c.operand_count() > 1, 1)});
  }
}

}  // namespace

Family sync_instructions() {
  return {{"bar", barrier}, {"barrier", barrier}, {"shfl", shfl},   {"vote", vote},
          {"match", match}, {"redux", redux},     {"elect", elect}, {"activemask", activemask}};
}

}  // namespace margay::ptx
