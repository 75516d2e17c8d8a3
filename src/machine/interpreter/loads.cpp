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
    if (op.ordering.order != ir::Order::Weak && lane == first_lane(context.lanes)) {
      context.note_reading(step, access.address(lane), u64{datum[1]} << 32 | datum[0]);
    }
  }
  std::atomic_thread_fence(std::memory_order_acquire);
  access.finish();
  return step.next();
}

template <Space space, u32 bytes>
struct QuickLoad {
  static constexpr u32 kWords = kWordsIn<bytes>;
  static constexpr u32 kWordStride = space == Space::Local ? kLocalWordStride : 4;
  using Unit = std::conditional_t<bytes == 1, u8, std::conditional_t<bytes == 2, u16, u32>>;
  using Group = u32 __attribute__((ext_vector_type(kGroup)));

  [[gnu::always_inline]] static u32 word_at(const std::byte* from, u32 word) {
    Unit unit;
    std::memcpy(&unit, from + word * kWordStride, sizeof unit);
    return unit;
  }

  // Makes one result from address_of(group, member), a group at a time so that it stays in
  // vector registers.
  [[gnu::always_inline]] static Words collect(u32 word, auto address_of) {
    std::array<Group, kWarpSize / kGroup> groups;
#pragma clang loop unroll(full)
    for (u32 group = 0; group < groups.size(); ++group) {
#pragma clang loop unroll(full)
      for (u32 member = 0; member < kGroup; ++member) {
        groups[group][member] = word_at(address_of(group * kGroup, member), word);
      }
    }
    return words_at(&groups);
  }

  [[gnu::always_inline]] static void deliver(Context& context, const Step& step, auto word_of) {
#pragma clang loop unroll(full)
    for (u32 word = 0; word < kWords; ++word) {
      Words words;
      [[clang::always_inline]] words = word_of(word);
      if (bytes < 4 && step.as<ir::Load>().sign_extends) {
        constexpr u32 kSign = u32{1} << (8 * sizeof(Unit) - 1);
        words = (words ^ kSign) - kSign;
      }
      context.write(step.slots[kFirstDataSlot + word], words);
    }
  }

  [[gnu::always_inline]] static bool attempt(Context& context, const Step& step) {
    Spread spread;
    if (!spread_out<space, bytes>(context, step, false, spread)) return false;
    if constexpr (space == Space::Local)
      spread.offsets = local_offset(spread.offsets, kLaneNumbers);
    Row offsets;
    assign(offsets, spread.offsets);
    const std::byte* const origin = spread.origin;

    const auto load_from = [&](auto address_of) __attribute__((always_inline)) {
      deliver(context, step,
              [&](u32 word) __attribute__((always_inline)) { return collect(word, address_of); });
    };
    constexpr u32 kDense = space == Space::Local ? 4 : bytes;
    if (groups_step_by(spread.offsets, kDense)) {
      load_from([&](u32 leader, u32 member) { return origin + offsets[leader] + member * kDense; });
    } else if (space != Space::Local && groups_step_by(spread.offsets, 0)) {
      load_from([&](u32 leader, u32) { return origin + offsets[leader]; });
    } else {
      // Without this the compiler extracts each offset from its vector, which is slower.
      asm("" : "+m"(offsets));
      load_from([&](u32 leader, u32 member) { return origin + offsets[leader + member]; });
    }
    return true;
  }
};

template <Space space, u32 bytes>
struct Load {
  [[gnu::always_inline]] static const Step* run(Context& context, const Step& step) {
    return attempt_quickly<QuickLoad, space, bytes>(context, step) ? step.next()
                                                                   : load_checked(context, step);
  }
};

// Most parameters are read at a fixed address.
[[gnu::always_inline]] inline const Step* load_parameter(Context& context, const Step& step) {
  const std::span<const std::byte> parameters = context.grid.parameters();
  const u32 words = step.slot_count - kFirstDataSlot;
  if (context.observes_accesses || step.immediate + words * sizeof(u32) > parameters.size()) {
    return load_checked(context, step);
  }
  for (u32 word = 0; word < words; ++word) {
    u32 value = 0;
    std::memcpy(&value, &parameters[step.immediate + word * sizeof value], sizeof value);
    context.write(step.slots[kFirstDataSlot + word], value);
  }
  return step.next();
}

bool is_fixed_parameter(const ir::Load& op) {
  return op.address.space == Space::Parameter && op.address.base.low == ir::kZero &&
         op.bytes >= 4 && op.address.offset >= 0 && op.address.offset % op.bytes == 0;
}

}  // namespace

void prepare(StepBuilder& step, const ir::Load& op) {
  if (op.ordering.order != ir::Order::Weak || op.bytes > 16) {
    step.run(load_checked);
  } else if (is_fixed_parameter(op)) {
    step.run(vectorised<load_parameter>());
  } else {
    step.run(handler_for<Load>(op.address.space, op.bytes));
  }
  prepare_address(step, op.address);
  for (u32 word = 0; word < (op.bytes + 3) / 4; ++word) {
    step.result(word < op.results.size() ? op.results[word] : ir::kZero);
  }
}

}  // namespace margay::machine
