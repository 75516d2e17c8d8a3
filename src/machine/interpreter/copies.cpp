// Checking an asynchronous copy, and making it.

#include <fmt/core.h>

#include <algorithm>

#include "machine/interpreter/pending.h"

namespace margay::machine {
namespace {

using enum AccessKind;

Place place_at(u64 generic) { return Place::of(ir::Space::Generic, generic); }

// Null unless one region holds all the bytes.
std::byte* locate_whole(Context& context, Place place, AccessKind kind, u32 bytes) {
  const Region region = region_at(context.grid, *context.block, *context.warp, context.frame(),
                                  place.space, place.address);
  const bool allowed = region.contains(place.address, bytes) && (kind == Read || region.writable);
  return allowed ? place.in(region, 0) : nullptr;
}

// Names the first piece that may not be touched.
std::optional<Fault> check_range(Context& context, Place place, AccessKind kind, u32 bytes,
                                 u32 unit) {
  if (bytes == 0) return std::nullopt;
  if (place.address % unit != 0) return explain(context, place, kind, unit);
  if (locate_whole(context, place, kind, bytes) != nullptr) return std::nullopt;
  const u32 piece = bytes < unit ? 1 : unit;
  for (const u64 end = place.address + bytes; place.address != end; place.address += piece) {
    if (!locate(context, 0, place, kind, piece)) return explain(context, place, kind, piece);
  }
  return std::nullopt;
}

std::optional<Fault> check(Context& context, const Pending& copy, Place to, Place from) {
  if (copy.bytes % copy.unit != 0) {
    return Fault{.kind = Fault::Kind::Misaligned,
                 .access = {{Write, to.space, to.address + copy.bytes, copy.unit}},
                 .detail = fmt::format("that is where a bulk copy of {} bytes ends", copy.bytes)};
  }
  if (auto fault = check_range(context, from, Read, copy.given, copy.unit)) return fault;
  return check_range(context, to, Write, copy.bytes, copy.unit);
}

// Hardware keeps only the low bits of how much is left out.
u32 within(u32 given, u32 bytes) { return given <= bytes ? given : (given - 1) % bytes + 1; }

const Step* start(Context& context, const Step& step) {
  const auto& op = step.as<ir::StartCopy>();
  const LaneMask lanes = op.uniform ? lane_bit(first_lane(context.lanes)) : context.lanes;
  const Row barriers = op.barrier ? barrier_addresses(context, step, *op.barrier, lanes) : Row{};

  std::array<Pending, kWarpSize> copies;
  check_lanes(context, step, lanes, [&](u32 lane) {
    const Place to = place_of(context, op.to, lane);
    const Place from = place_of(context, op.from, lane);
    const u32 bytes = context.input(op.bytes)[lane];
    copies[lane] = {.kind = op.barrier ? Pending::Kind::CountedCopy : Pending::Kind::Copy,
                    .copies = op.kind,
                    .lanes = op.uniform ? context.lanes : lane_bit(lane),
                    .to = to.generic(),
                    .from = from.generic(),
                    .unit = op.unit,
                    .bytes = bytes,
                    .given = within(context.input(op.given)[lane], bytes),
                    .barrier = barriers[lane],
                    .expected_bytes = static_cast<s32>(0 - bytes)};
    return check(context, copies[lane], to, from);
  });
  for (const u32 lane : EachLane(lanes)) issue(context, step, copies[lane]);
  return step.next();
}

void copy_piece(Context& context, const Step& step, u32 lane, const Pending& copy, u32 offset) {
  std::array<std::byte, ir::kBulkUnit> piece{};
  const u64 from = copy.from + offset;
  const u64 to = copy.to + offset;
  if (const u32 given = std::min(copy.given - offset, copy.unit)) {
    const std::byte* source = locate(context, lane, place_at(from), Read, 1);
    observed(context, step, lane, Read, from, given,
             [&] { std::copy_n(source, given, piece.data()); });
  }
  std::byte* target = locate(context, lane, place_at(to), Write, copy.unit);
  observed(context, step, lane, Write, to, copy.unit,
           [&] { std::copy_n(piece.data(), copy.unit, target); });
}

}  // namespace

void make_copy(Context& context, const Step& step, u32 lane, const Pending& copy) {
  const Place to = place_at(copy.to);
  const Place from = place_at(copy.from);
  std::byte* target = locate_whole(context, to, Write, copy.bytes);
  const std::byte* source = locate_whole(context, from, Read, copy.given);
  if (target != nullptr && source != nullptr && !context.observes_accesses) {
    std::memmove(target, source, copy.given);
    std::memset(target + copy.given, 0, copy.bytes - copy.given);
    return;
  }
  // The memory may have been freed since the copy was issued.
  check_lanes(context, step, lane_bit(lane), [&](u32) { return check(context, copy, to, from); });
  for (u32 offset = 0; offset < copy.bytes; offset += copy.unit) {
    copy_piece(context, step, lane, copy, offset);
  }
}

void prepare(StepBuilder& step, const ir::StartCopy& /*op*/) { step.run(start); }

}  // namespace margay::machine
