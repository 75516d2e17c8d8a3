// mbarriers. All that is known of one is in its eight bytes of shared memory.

#include <fmt/core.h>

#include "ir/memory_barrier.h"
#include "machine/interpreter/pending.h"

namespace margay::machine {
namespace {

using Kind = ir::MemoryBarrier::Kind;

constexpr u32 kBarrierBytes = sizeof(u64);

struct Layout {
  ir::BarrierField in_a_phase = ir::kArrivalsInAPhase;
  ir::BarrierField arrivals = ir::kAwaitedArrivals;
  ir::BarrierField bytes = ir::kAwaitedBytes;
};

constexpr Layout kOnSm80{ir::kArrivalsInAPhaseOnSm80, ir::kAwaitedArrivalsOnSm80, {0, 0}};

struct Change {
  Kind kind;
  u32 count;
  u32 bytes;
};

Layout layout_for(Kind kind) { return kind == Kind::ArriveOnSm80 ? kOnSm80 : Layout{}; }

std::optional<Fault> check(u32 address, u64 bits, Change change) {
  const Layout layout = layout_for(change.kind);
  std::string detail;
  if (change.kind == Kind::Init) {
    if (change.count <= layout.in_a_phase.most()) return std::nullopt;
    detail = fmt::format("is set up for {} arrivals, and can count {}", change.count,
                         layout.in_a_phase.most());
  } else {
    if (change.count <= layout.arrivals.in(bits)) return std::nullopt;
    detail = bits == 0 ? "has not been initialised"
                       : fmt::format("awaits {} more in this phase, and gets {} arrivals",
                                     layout.arrivals.in(bits), change.count);
  }
  return Fault{.kind = Fault::Kind::InvalidBarrier,
               .detail = fmt::format("the mbarrier at shared address {:#x} {}", address, detail)};
}

u64 changed(u64 bits, Change change) {
  const auto [in_a_phase, arrivals, bytes] = layout_for(change.kind);
  if (change.kind == Kind::Init)
    return arrivals.with(in_a_phase.with(0, change.count), change.count);
  if (change.count == 0 && change.bytes == 0) return bits;
  if (change.kind == Kind::Drop) bits = in_a_phase.with(bits, in_a_phase.in(bits)-change.count);
  bits = bytes.with(bits, bytes.in(bits) + change.bytes);
  bits = arrivals.with(bits, arrivals.in(bits)-change.count);
  if (arrivals.in(bits) != 0 || bytes.in(bits) != 0) return bits;
  return arrivals.with(bits, in_a_phase.in(bits)) ^ ir::kBarrierPhase;
}

u64 bits_at(const Context& context, u32 address) {
  u64 bits = 0;
  std::memcpy(&bits, &context.block->shared[address], sizeof bits);
  return bits;
}

void store(Context& context, const Step& step, u32 lane, AccessKind kind, u32 address, u64 bits) {
  observed(context, step, lane, kind, Place{ir::Space::Shared, address}.generic(), kBarrierBytes,
           [&] { std::memcpy(&context.block->shared[address], &bits, sizeof bits); });
}

// The lanes take turns, and none has any effect unless all may.
const Step* update(Context& context, const Step& step) {
  const auto& op = step.as<ir::MemoryBarrier>();
  const Row addresses = barrier_addresses(context, step, op.address, context.lanes);
  const auto peers_of = [&](u32 lane) {
    return context.lanes & lanes_where(words_of(addresses) == addresses[lane]);
  };

  std::array<u64, kWarpSize> found;
  std::array<u64, kWarpSize> left;
  check_lanes(context, step, context.lanes, [&](u32 lane) {
    const LaneMask earlier = peers_of(lane) & (lane_bit(lane) - 1);
    const Change change{op.kind, context.input(op.count)[lane], context.input(op.bytes)[lane]};
    found[lane] =
        earlier != 0 ? left[std::bit_width(earlier) - 1] : bits_at(context, addresses[lane]);
    left[lane] = changed(found[lane], change);
    return check(addresses[lane], found[lane], change);
  });

  const AccessKind kind = op.kind == Kind::Init ? AccessKind::Write : AccessKind::Atomic;
  for (const u32 lane : EachLane(context.lanes)) {
    store(context, step, lane, kind, addresses[lane], left[lane]);
    const u64 bits = found[op.together ? first_lane(peers_of(lane)) : lane];
    context.result(op.result.low)[lane] = op.together ? peers_of(lane) : static_cast<u32>(bits);
    context.result(op.result.high)[lane] = bits >> 32;
  }
  return step.next();
}

const Step* arrive_after_copies(Context& context, const Step& step) {
  const auto& op = step.as<ir::MemoryBarrier>();
  const Row addresses = barrier_addresses(context, step, op.address, context.lanes);
  for (const u32 lane : EachLane(context.lanes)) {
    issue(context, step,
          {.kind = Pending::Kind::Arrival,
           .lanes = lane_bit(lane),
           .barrier = addresses[lane],
           .arrivals = context.input(op.count)[lane],
           .expected_bytes = static_cast<s32>(context.input(op.bytes)[lane])});
  }
  return step.next();
}

// A test that would fail is what makes copies take effect. If it still fails, others get to run.
const Step* test(Context& context, const Step& step) {
  const auto& op = step.as<ir::MemoryBarrier>();
  const Row addresses = barrier_addresses(context, step, op.address, context.lanes);
  const LaneMask odd = true_lanes(context.input(op.count));
  LaneMask ended = 0;
  for_each_value(addresses, context.lanes, [&](u32 address, LaneMask lanes) {
    const auto past = [&] {
      return lanes & ((bits_at(context, address) & ir::kBarrierPhase) != 0 ? ~odd : odd);
    };
    if (past() != lanes) finish_work_for(context, step, address);
    observed(context, step, first_lane(lanes), AccessKind::Read,
             Place{ir::Space::Shared, address}.generic(), kBarrierBytes, [&] { ended |= past(); });
  });
  assign(context.result(op.result.low), blend(ended, ~0U, 0), context.lanes);
  if (ended != context.lanes) context.yield_soon(step);
  return step.next();
}

}  // namespace

Row barrier_addresses(Context& context, const Step& step, const ir::Address& address,
                      LaneMask lanes) {
  Row addresses{};
  check_lanes(context, step, lanes, [&](u32 lane) -> std::optional<Fault> {
    const Place place = place_of(context, address, lane);
    if (place.space != ir::Space::Shared) {
      return Fault{.kind = Fault::Kind::InvalidBarrier,
                   .detail = fmt::format("an mbarrier must be in shared memory, and {:#x} is not",
                                         place.generic())};
    }
    addresses[lane] = place.address;
    if (locate(context, lane, place, AccessKind::Atomic, kBarrierBytes)) return std::nullopt;
    return explain(context, place, AccessKind::Atomic, kBarrierBytes);
  });
  return addresses;
}

void tell_barrier(Context& context, const Step& step, u32 lane, const Pending& work) {
  const Change change{Kind::Arrive, work.arrivals, static_cast<u32>(work.expected_bytes)};
  const u64 bits = bits_at(context, work.barrier);
  check_lanes(context, step, lane_bit(lane),
              [&](u32) { return check(work.barrier, bits, change); });
  store(context, step, lane, AccessKind::Atomic, work.barrier, changed(bits, change));
}

void prepare(StepBuilder& step, const ir::MemoryBarrier& op) {
  switch (op.kind) {
    case Kind::Test: return step.run(test);
    case Kind::ArriveAfterCopies: return step.run(arrive_after_copies);
    default: return step.run(update);
  }
}

}  // namespace margay::machine
