#include "machine/interpreter/transfer.h"

namespace margay::machine {
namespace {

using ir::Space;

void write_datum(std::byte* to, const Datum& datum, u32 bytes, Space space) {
  const bool interleaved = space == Space::Local && bytes > 4;
  with_unit_for(interleaved ? 4 : bytes, [&]<class Unit>(Unit unit) {
    for (u32 done = 0; done < bytes; done += sizeof unit) {
      std::memcpy(&unit, reinterpret_cast<const std::byte*>(datum.data()) + done, sizeof unit);
      *reinterpret_cast<volatile Unit*>(to) = unit;
      to += interleaved ? kLocalWordStride : sizeof unit;
    }
  });
}

const Step* store_checked(Context& context, const Step& step) {
  const auto& op = step.as<ir::Store>();
  const CheckedAccess access(context, step, op.address, AccessKind::Write, op.bytes, op.ordering);
  std::atomic_thread_fence(std::memory_order_release);
  for (const u32 lane : EachLane(context.lanes)) {
    Datum datum{};
    for (u32 slot = kFirstDataSlot; slot < step.slot_count; ++slot) {
      datum[slot - kFirstDataSlot] = context.input(step.slots[slot])[lane];
    }
    write_datum(access.bytes(lane), datum, op.bytes, access.space(lane));
  }
  access.finish();
  return step.next();
}

template <Space space, u32 bytes>
struct QuickStore {
  static constexpr u32 kWords = kWordsIn<bytes>;
  static constexpr u32 kWordStride = space == Space::Local ? kLocalWordStride : 4;

  [[gnu::always_inline]] static bool attempt(Context& context, const Step& step) {
    Spread spread;
    if (!spread_out<space, bytes>(context, step, true, spread)) return false;
    std::array<const Row*, kWords> data;
    for (u32 word = 0; word < kWords; ++word) {
      data[word] = &context.input(step.slots[kFirstDataSlot + word]);
    }

    if constexpr (space == Space::Local) {
      if (bytes >= 4 && all_zero(spread.offsets ^ spread.offsets[0])) {
        Row* const rows = &context.warp->local[spread.offsets[0] / 4];
        for (u32 word = 0; word < kWords; ++word) {
          assign(rows[word], words_of(*data[word]), context.lanes);
        }
        return true;
      }
      spread.offsets = local_offset(spread.offsets, kLaneNumbers);
    }
    Row offsets;
    assign(offsets, spread.offsets);
    asm("" : "+m"(offsets));  // Keeps them in memory, where they are quicker to pick from.

    if (bytes == 4 && context.lanes == kAllLanes && groups_step_by(spread.offsets, bytes)) {
      for (u32 leader = 0; leader < kWarpSize; leader += kGroup) {
        std::memcpy(spread.origin + offsets[leader], &(*data[0])[leader], size_t{kGroup} * bytes);
      }
      return true;
    }
    for (const u32 lane : EachLane(context.lanes)) {
      std::array<u32, kWords> datum;
      for (u32 word = 0; word < kWords; ++word) datum[word] = (*data[word])[lane];
      std::byte* const to = spread.origin + offsets[lane];
      if constexpr (space == Space::Local && kWords > 1) {
        for (u32 word = 0; word < kWords; ++word)
          std::memcpy(to + word * kWordStride, &datum[word], 4);
      } else {
        std::memcpy(to, datum.data(), bytes);
      }
    }
    return true;
  }
};

template <Space space, u32 bytes>
struct Store {
  [[gnu::always_inline]] static const Step* run(Context& context, const Step& step) {
    return attempt_quickly<QuickStore, space, bytes>(context, step) ? step.next()
                                                                    : store_checked(context, step);
  }
};

const Step* fence(Context& context, const Step& step) {
  const ir::Ordering ordering = step.as<ir::Fence>().ordering;
  // A block's warps all run on one host thread.
  if (ordering.scope != ir::Scope::Block) std::atomic_thread_fence(std::memory_order_seq_cst);
  for (Observer* observer : context.grid.observers())
    observer->fenced(context.site(step), ordering);
  return step.next();
}

}  // namespace

void prepare(StepBuilder& step, const ir::Store& op) {
  const bool plain = op.ordering.order == ir::Order::Weak && op.bytes <= 16;
  step.run(plain ? handler_for<Store>(op.address.space, op.bytes) : store_checked);
  prepare_address(step, op.address);
  for (u32 word = 0; word < (op.bytes + 3) / 4; ++word) step.input(op.data.at(word));
}

void prepare(StepBuilder& step, const ir::Fence& /*op*/) { step.run(fence); }

}  // namespace margay::machine
