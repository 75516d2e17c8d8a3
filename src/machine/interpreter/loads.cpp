#include "machine/interpreter/transfer.h"

namespace margay::machine {
namespace {

using ir::Space;

u32 sign_extend(u32 word, u32 bytes) {
  return bytes == 1 ? static_cast<s8>(word) : static_cast<s16>(word);
}

Datum read_datum(const std::byte* from, u32 bytes, Space space) {
  Datum datum{};
  const bool interleaved = space == Space::Local && bytes > 4;
  with_unit_for(interleaved ? 4 : bytes, [&]<class Unit>(Unit) {
    for (u32 done = 0; done < bytes; done += sizeof(Unit)) {
      const Unit unit = *reinterpret_cast<const volatile Unit*>(from);
      std::memcpy(reinterpret_cast<std::byte*>(datum.data()) + done, &unit, sizeof unit);
      from += interleaved ? kLocalWordStride : sizeof unit;
    }
  });
  return datum;
}

const Step* load_checked(Context& context, const Step& step) {
  const auto& op = step.as<ir::Load>();
  const CheckedAccess access(context, step, op.address, AccessKind::Read, op.bytes, op.ordering);
  for (const u32 lane : EachLane(context.lanes)) {
    Datum datum = read_datum(access.bytes(lane), op.bytes, access.space(lane));
    if (op.sign_extends && op.bytes < 4) datum[0] = sign_extend(datum[0], op.bytes);
    for (u32 slot = kFirstDataSlot; slot < step.slot_count; ++slot) {
      context.result(step.slots[slot])[lane] = datum[slot - kFirstDataSlot];
    }
  }
  std::atomic_thread_fence(std::memory_order_acquire);
  access.finish();
  return step.next();
}

// A volatile or atomic load may be a poll. step.otherwise makes the access.
const Step* load_ordered(Context& context, const Step& step) {
  const u32 lane = first_lane(context.lanes);
  const u64 address = context.input(step.as<ir::Load>().address.base, lane) + step.immediate;
  const Step* const next = step.otherwise(context, step);
  u64 value = 0;
  for (u32 slot = kFirstDataSlot; slot < step.slot_count; ++slot) {
    value = std::rotl(value, 32) ^ context.result(step.slots[slot])[lane];
  }
  context.note_reading(step, address, value);
  return next;
}

// Fills a load's results from address_of(leader, member), for each member of each group.
template <Space space, u32 bytes>
[[gnu::always_inline]] inline bool load_from(Context& context, const Step& step, auto address_of) {
  using Unit = std::conditional_t<bytes == 1, u8, std::conditional_t<bytes == 2, u16, u32>>;
  using Group = u32 __attribute__((ext_vector_type(kGroup)));
  constexpr size_t kWordStride = space == Space::Local ? kLocalWordStride : 4;

#pragma clang loop unroll(full)
  for (u32 word = 0; word < kWordsIn<bytes>; ++word) {
    // Written this way, the groups stay in vector registers.
    std::array<Group, kWarpSize / kGroup> groups;
#pragma clang loop unroll(full)
    for (u32 lane = 0; lane < kWarpSize; ++lane) {
      const std::byte* from = address_of(lane / kGroup * kGroup, lane % kGroup);
      Unit unit;
      std::memcpy(&unit, from + word * kWordStride, sizeof unit);
      groups[lane / kGroup][lane % kGroup] = unit;
    }
    Words words = words_at(&groups);
    if (bytes < 4 && step.as<ir::Load>().sign_extends) {
      constexpr u32 kSign = u32{1} << (8 * sizeof(Unit) - 1);
      words = (words ^ kSign) - kSign;
    }
    context.write(step.slots[kFirstDataSlot + word], words);
  }
  return true;
}

// The whole warp reads consecutive addresses, or one.
template <Space space, u32 bytes>
struct LinedUpLoad {
  template <size_t stride>
  [[gnu::always_inline]] static bool from(Context& context, const Step& step,
                                          const std::byte* start) {
    return start && load_from<space, bytes>(context, step, [&](u32 leader, u32 member) {
             return start + (leader + member) * stride;
           });
  }

  [[gnu::always_inline]] static bool attempt(Context& context, const Step& step) {
    if constexpr (space == Space::Local) {
      return from<sizeof(u32)>(context, step, line_up<space, bytes, 0>(context, step, false));
    } else {
      return from<bytes>(context, step, line_up<space, bytes, bytes>(context, step, false)) ||
             from<0>(context, step, line_up<space, bytes, 0>(context, step, false));
    }
  }
};

template <Space space, u32 bytes>
struct SpreadLoad {
  [[gnu::always_inline]] static bool attempt(Context& context, const Step& step) {
    Spread spread;
    if (!spread_out<space, bytes>(context, step, false, spread)) return false;
    if constexpr (space == Space::Local) {
      spread.offsets = local_offset(spread.offsets, kLaneNumbers);
    }
    Row offsets;
    assign(offsets, spread.offsets);
    const std::byte* const origin = spread.origin;

    if (bytes == 4 && groups_step_by(spread.offsets, bytes)) {
      return load_from<space, bytes>(context, step, [&](u32 leader, u32 member) {
        return origin + offsets[leader] + member * bytes;
      });
    }
    if (space != Space::Local && groups_step_by(spread.offsets, 0)) {
      return load_from<space, bytes>(context, step,
                                     [&](u32 leader, u32) { return origin + offsets[leader]; });
    }
    keep_in_memory(offsets);
    return load_from<space, bytes>(
        context, step, [&](u32 leader, u32 member) { return origin + offsets[leader + member]; });
  }
};

// Most parameters are read at a fixed address.
template <u32 bytes>
[[gnu::always_inline]] inline const Step* load_parameter(Context& context, const Step& step) {
  const std::span<const std::byte> parameters = context.grid.parameters();
  if (context.observes_accesses || static_cast<u64>(step.immediate) + bytes > parameters.size()) {
    return load_checked(context, step);
  }
  const std::byte* const parameter = &parameters[step.immediate];
  load_from<Space::Parameter, bytes>(context, step, [&](u32, u32) { return parameter; });
  return step.next();
}

bool is_fixed_parameter(const ir::Load& op) {
  return op.address.space == Space::Parameter && op.address.base.low == ir::kZero &&
         (op.bytes == 4 || op.bytes == 8) && op.address.offset >= 0 &&
         op.address.offset % op.bytes == 0;
}

}  // namespace

void prepare(StepBuilder& step, const ir::Load& op) {
  if (op.ordering.order != ir::Order::Weak) {
    // The quick ways read word by word, which could tear anything wider.
    step.run(load_ordered);
    step.otherwise(op.bytes <= 4 ? handler_for<SpreadLoad, load_checked>(op.address.space, op.bytes)
                                 : load_checked);
  } else if (op.bytes > 16) {
    step.run(load_checked);
  } else if (is_fixed_parameter(op)) {
    step.run(op.bytes == 4 ? vectorised<load_parameter<4>>() : vectorised<load_parameter<8>>());
  } else {
    step.run(handler_for<LinedUpLoad>(op.address.space, op.bytes));
    step.otherwise(handler_for<SpreadLoad, load_checked>(op.address.space, op.bytes));
  }
  prepare_address(step, op.address);
  for (u32 word = 0; word < (op.bytes + 3) / 4; ++word) {
    step.result(word < op.results.size() ? op.results[word] : ir::kZero);
  }
}

}  // namespace margay::machine
