#include "machine/interpreter/access.h"

#include <fmt/core.h>

namespace margay::machine {
namespace {

Region region_for(Context& context, Place place) {
  return region_at(context.grid, *context.block, *context.warp, context.frame(), place.space,
                   place.address);
}

// Hardware hands out memory in larger units than were asked for, and checks only those.
std::byte* locate_in_padding(Context& context, Place place, u32 bytes) {
  std::vector<std::byte>& shared = context.block->shared;
  if (place.space == ir::Space::Shared) {
    return place.address + bytes <= shared.size() ? &shared[place.address] : nullptr;
  }
  return ir::window_of(place.space) == 0 ? context.memory.padding(place.address) : nullptr;
}

// ptxas reads three shared or constant words as four, even when they are the last.
bool may_be_widened(const Context& context, Place place, AccessKind kind) {
  return (place.space == ir::Space::Shared || place.space == ir::Space::Constant) &&
         kind == AccessKind::Read && context.code().program().module().isa == ir::Isa::Sass;
}

// A negative index takes a generic pointer out of the bottom of its window.
Place meant_by(Place place) {
  const ir::Space above = ir::space_of(place.address + (u64{1} << 31));
  if (above == ir::Space::Global || ir::space_of(place.address) == above) return place;
  return {above, static_cast<u32>(place.address)};
}

bool has_no_atomics(Place place, AccessKind kind) {
  return kind == AccessKind::Atomic && place.space == ir::Space::Local;
}

}  // namespace

void prepare_address(StepBuilder& step, const ir::Address& address) {
  step.input(address.base);
  step.immediate(address.offset);
}

std::byte* locate(Context& context, u32 lane, Place place, AccessKind kind, u32 bytes) {
  if ((place.address & (bytes - 1)) != 0 || has_no_atomics(place, kind)) return nullptr;
  const Region region = region_for(context, place);
  if (kind != AccessKind::Read && !region.writable) return nullptr;
  const u32 needed = bytes > 4 && may_be_widened(context, place, kind) ? 1 : bytes;
  if (region.contains(place.address, needed)) return place.in(region, lane);
  return context.launch.exact_bounds ? nullptr : locate_in_padding(context, place, bytes);
}

Fault explain(Context& context, Place place, AccessKind kind, u32 bytes) {
  using enum Fault::Kind;
  place = meant_by(place);
  const Region region = region_for(context, place);
  Fault fault{.kind = OutOfBounds, .access = {{kind, place.space, place.address, bytes}}};
  if (ir::window_of(place.space) != 0) {
    fault.access->valid_begin = region.begin;
    fault.access->valid_end = region.begin + region.size;
  } else {
    fault.allocation = context.memory.nearest(place.address);
    if (!fault.allocation) fault.kind = InvalidAddress;
    if (fault.allocation && fault.allocation->freed()) fault.kind = UseAfterFree;
  }

  // A stack that grows downwards from its top has run past zero.
  if (place.space == ir::Space::Local && static_cast<s32>(place.address) < 0 &&
      context.launch.kernel->code->body().stack_may_grow && context.frame().depth > 0) {
    return {
        .kind = StackOverflow,
        .detail = fmt::format("{} nested calls need more than the stack's {} bytes",
                              context.frame().depth, context.grid.machine().settings.stack_limit)};
  }
  if (place.address % bytes != 0 && fault.kind == OutOfBounds) {
    fault.kind = Misaligned;
  } else if (region.contains(place.address, bytes)) {
    fault.kind = has_no_atomics(place, kind) ? InvalidAddress : ReadOnly;
  }
  return fault;
}

CheckedAccess::CheckedAccess(Context& context, const Step& step, const ir::Address& address,
                             AccessKind kind, u32 bytes, ir::Ordering ordering)
    : context_(context), step_(step), access_{kind, bytes, ordering, {}, context.lanes} {
  const Row& low = context.input(step.slots[0]);
  const Row& high = context.input(step.slots[1]);
  const auto place_of = [&](u32 lane) {
    return Place::of(address.space, (u64{high[lane]} << 32 | low[lane]) + address.offset);
  };

  LaneMask failed = 0;
  for (const u32 lane : EachLane(context.lanes)) {
    const Place place = place_of(lane);
    access_.addresses[lane] = place.generic();
    bytes_[lane] = locate(context, lane, place, kind, bytes);
    if (bytes_[lane] == nullptr) failed |= lane_bit(lane);
  }
  if (failed != 0) {
    context.raise(step, failed, explain(context, place_of(first_lane(failed)), kind, bytes));
  }
  if (!context.observes_accesses) return;
  for (Observer* observer : context.grid.observers()) {
    observer->before_access(context.site(step), access_);
  }
}

void CheckedAccess::finish() const {
  if (!context_.observes_accesses) return;
  for (Observer* observer : context_.grid.observers()) {
    observer->after_access(context_.site(step_), access_);
  }
}

}  // namespace margay::machine
