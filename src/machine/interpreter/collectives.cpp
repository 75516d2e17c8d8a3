#include <algorithm>
#include <functional>

#include "machine/interpreter/synchronise.h"
#include "machine/interpreter/targets.h"

namespace margay::machine {
namespace {

using Kind = ir::Collective::Kind;

// A collective's operands, which its lanes may have brought from different instructions.
struct Exchange {
  std::array<const Row*, 3> inputs;
  std::array<Row, 4> results;
};

u32 predicate(bool holds) { return holds ? ~0U : 0; }

[[gnu::always_inline]] inline void shuffle(Kind kind, Exchange& exchange) {
  using Signed = s32 __attribute__((ext_vector_type(kWarpSize)));
  const Words operand = words_of(*exchange.inputs[1]) & 31;
  const Words control = words_of(*exchange.inputs[2]);
  const Words segment = control >> 8 & 31;
  const Words first = kLaneNumbers & segment;
  const auto limit = __builtin_bit_cast(Signed, first | (control & 31 & ~segment));

  Words source = first | (operand & ~segment);
  if (kind == Kind::ShuffleUp) source = kLaneNumbers - operand;
  if (kind == Kind::ShuffleDown) source = kLaneNumbers + operand;
  if (kind == Kind::ShuffleButterfly) source = kLaneNumbers ^ operand;
  const auto position = __builtin_bit_cast(Signed, source);
  const Signed in_range = kind == Kind::ShuffleUp ? position >= limit : position <= limit;

  Row sources;
  assign(sources, in_range ? source : kLaneNumbers);
  for (u32 lane = 0; lane < kWarpSize; ++lane) {
    exchange.results[0][lane] = (*exchange.inputs[0])[sources[lane]];
  }
  assign(exchange.results[1], __builtin_bit_cast(Words, in_range));
}

template <class T>
u32 reduce(const Row& values, LaneMask group, auto combine) {
  auto total = static_cast<T>(values[first_lane(group)]);
  for (const u32 lane : EachLane(group & (group - 1))) {
    total = combine(total, static_cast<T>(values[lane]));
  }
  return total;
}

LaneMask equal_lanes(const Exchange& exchange, u32 lane) {
  const Row& low = *exchange.inputs[0];
  const Row& high = *exchange.inputs[1];
  return lanes_where(words_of(low) == low[lane]) & lanes_where(words_of(high) == high[lane]);
}

// The results that are the same for a whole group.
std::array<u32, 4> agree(Kind kind, const Exchange& exchange, LaneMask group) {
  const Row& values = *exchange.inputs[0];
  switch (kind) {
    case Kind::Vote: {
      const LaneMask ayes = true_lanes(values) & group;
      return {ayes, predicate(ayes == group), predicate(ayes != 0),
              predicate(ayes == group || ayes == 0)};
    }
    case Kind::MatchAll: {
      const bool same = (group & ~equal_lanes(exchange, first_lane(group))) == 0;
      return {same ? group : 0, predicate(same)};
    }
    case Kind::First: return {values[first_lane(group)]};
    case Kind::Elect: return {first_lane(group)};
    case Kind::ReduceAdd: return {reduce<u32>(values, group, std::plus())};
    case Kind::ReduceMinSigned: return {reduce<s32>(values, group, std::ranges::min)};
    case Kind::ReduceMinUnsigned: return {reduce<u32>(values, group, std::ranges::min)};
    case Kind::ReduceMaxSigned: return {reduce<s32>(values, group, std::ranges::max)};
    case Kind::ReduceMaxUnsigned: return {reduce<u32>(values, group, std::ranges::max)};
    case Kind::ReduceAnd: return {reduce<u32>(values, group, std::bit_and())};
    case Kind::ReduceOr: return {reduce<u32>(values, group, std::bit_or())};
    case Kind::ReduceXor: return {reduce<u32>(values, group, std::bit_xor())};
    default: return {};
  }
}

// Computes the results of the `present` lanes, each with the members that it names.
[[gnu::always_inline]] inline void evaluate(Kind kind, const Row& members, LaneMask present,
                                            Exchange& exchange) {
  if (kind == Kind::Sync) return;
  if (kind >= Kind::ShuffleIndex && kind <= Kind::ShuffleButterfly) return shuffle(kind, exchange);

  for_each_value(members, present, [&](LaneMask named, LaneMask lanes) {
    const LaneMask group = (named & present) | lanes;
    const std::array<u32, 4> agreed = agree(kind, exchange, group);
    for (u32 i = 0; i < agreed.size(); ++i) assign(exchange.results[i], agreed[i], lanes);
    if (kind == Kind::Elect) exchange.results[1][first_lane(group)] = predicate(true);
    if (kind == Kind::MatchAny) {
      for (const u32 lane : EachLane(lanes)) {
        exchange.results[0][lane] = equal_lanes(exchange, lane) & group;
      }
    }
  });
}

// Slots: members, three inputs, and then the results that are wanted.
[[gnu::always_inline]] inline const Step* meet(Context& context, const Step& step) {
  constexpr u32 kFirstResult = 4;
  const Row& members = context.input(step.slots[0]);
  const LaneMask elsewhere = context.warp->live & ~context.lanes;
  if (elsewhere != 0 && (lanes_where((words_of(members) & elsewhere) != 0) & context.lanes) != 0) {
    context.wait(step, Path::State::AtCollective);
    resolve_collectives(*context.warp);
    return nullptr;
  }

  Exchange exchange;
  for (u32 i = 0; i < exchange.inputs.size(); ++i) {
    exchange.inputs[i] = &context.input(step.slots[1 + i]);
  }
  evaluate(static_cast<Kind>(step.immediate), members, context.lanes, exchange);
  for (u32 slot = kFirstResult; slot < step.slot_count; ++slot) {
    context.write(step.slots[slot], words_of(exchange.results[slot - kFirstResult]));
  }
  return step.as<ir::Collective>().members ? context.go_on(step) : step.next();
}

// Calls visit(path, op, frame) for each path that waits at a collective of the kind.
void for_each_waiting(Warp& warp, Kind kind, auto visit) {
  for (Path& path : warp.paths) {
    if (path.state != Path::State::AtCollective) continue;
    const auto& op = waiting_at<ir::Collective>(warp, path);
    if (op.kind == kind) visit(path, op, warp.frames[path.frame]);
  }
}

// Completes the groups, among the lanes waiting at one kind of collective, that are all there.
bool resolve(Warp& warp, Kind kind) {
  Row members{};
  std::array<Row, 3> inputs{};
  LaneMask waiting = 0;
  for_each_waiting(warp, kind, [&](const Path& path, const ir::Collective& op, const Frame& frame) {
    waiting |= path.lanes;
    assign(members, words_of(warp.row(frame, op.members.value_or(ir::kZero))), path.lanes);
    for (size_t i = 0; i < op.inputs.size(); ++i) {
      assign(inputs.at(i), words_of(warp.row(frame, op.inputs[i])), path.lanes);
    }
  });
  LaneMask complete = 0;
  for_each_value(members, waiting, [&](LaneMask named, LaneMask lanes) {
    if ((named & warp.live & ~lanes) == 0) complete |= lanes;
  });
  if (complete == 0) return false;

  Exchange exchange{{inputs.data(), &inputs[1], &inputs[2]}};
  evaluate(kind, members, complete, exchange);
  std::vector<Path> done;
  for_each_waiting(warp, kind, [&](Path& path, const ir::Collective& op, const Frame& frame) {
    const LaneMask lanes = path.lanes & complete;
    for (size_t i = 0; i < op.results.size(); ++i) {
      assign(warp.register_row(frame, op.results[i]), words_of(exchange.results.at(i)), lanes);
    }
    if (lanes != 0) done.push_back({lanes, path.frame, path.instruction});
    path.lanes &= ~lanes;
  });
  std::erase_if(warp.paths, [](const Path& path) { return path.lanes == 0; });
  for (const Path& path : done) warp.park_after(path);
  return true;
}

}  // namespace

void resolve_collectives(Warp& warp) {
  for (size_t index = 0; index < warp.paths.size();) {
    const Path& path = warp.paths[index];
    const bool changed = path.state == Path::State::AtCollective &&
                         resolve(warp, waiting_at<ir::Collective>(warp, path).kind);
    index = changed ? 0 : index + 1;
  }
}

void prepare(StepBuilder& step, const ir::Collective& op) {
  step.run(vectorised<meet>());
  step.immediate(static_cast<s64>(op.kind));
  // Naming no members leaves each lane with those that are here.
  step.input(op.members.value_or(ir::kZero));
  for (size_t i = 0; i < 3; ++i) step.input(i < op.inputs.size() ? op.inputs[i] : ir::kZero);
  for (const ir::Row result : op.results) step.result(result);
}

}  // namespace margay::machine
