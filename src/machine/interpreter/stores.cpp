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

// The warp writes whole rows: consecutive words, or one local address.
template <Space space, u32 bytes>
struct LinedUpStore {
  [[gnu::always_inline]] static bool attempt(Context& context, const Step& step) {
    constexpr bool kLocal = space == Space::Local;
    if (kLocal ? bytes < 4 : bytes != 4) return false;
    // Inactive lanes' words are written back as they were, which another block might notice.
    if (space == Space::Global && context.lanes != kAllLanes) return false;
    std::byte* to = line_up<space, bytes, kLocal ? 0 : bytes>(context, step, true);
    if (to == nullptr) return false;

    for (u32 word = 0; word < kWordsIn<bytes>; ++word, to += kLocalWordStride) {
      Words words = words_of(context.input(step.slots[kFirstDataSlot + word]));
      if (context.lanes != kAllLanes) words = blend(context.lanes, words, words_at(to));
      std::memcpy(to, &words, sizeof words);
    }
    return true;
  }
};

template <Space space, u32 bytes>
struct SpreadStore {
  static constexpr u32 kWords = kWordsIn<bytes>;

  [[gnu::always_inline]] static void store_lane(std::byte* to,
                                                const std::array<u32, kWords>& datum) {
    if constexpr (space == Space::Local && kWords > 1) {
      for (size_t word = 0; word < kWords; ++word) {
        std::memcpy(to + word * kLocalWordStride, &datum[word], sizeof(u32));
      }
    } else {
      std::memcpy(to, datum.data(), bytes);
    }
  }

  [[gnu::always_inline]] static bool attempt(Context& context, const Step& step) {
    Spread spread;
    if (!spread_out<space, bytes>(context, step, true, spread)) return false;
    if constexpr (space == Space::Local) {
      spread.offsets = local_offset(spread.offsets, kLaneNumbers);
    }
    Row offsets;
    assign(offsets, spread.offsets);
    keep_in_memory(offsets);
    std::array<const Row*, kWords> data;
    for (u32 word = 0; word < kWords; ++word) {
      data[word] = &context.input(step.slots[kFirstDataSlot + word]);
    }

    if (bytes == 4 && context.lanes == kAllLanes && groups_step_by(spread.offsets, bytes)) {
      for (u32 leader = 0; leader < kWarpSize; leader += kGroup) {
        std::memcpy(spread.origin + offsets[leader], &(*data[0])[leader], size_t{kGroup} * bytes);
      }
      return true;
    }
    for (const u32 lane : EachLane(context.lanes)) {
      std::array<u32, kWords> datum;
      for (u32 word = 0; word < kWords; ++word) datum[word] = (*data[word])[lane];
      store_lane(spread.origin + offsets[lane], datum);
    }
    return true;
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
  // The host keeps stores in order, but the quick ways could tear one that is wider than a word.
  if (op.bytes > (op.ordering.order == ir::Order::Weak ? 16 : 4)) {
    step.run(store_checked);
  } else {
    step.run(handler_for<LinedUpStore>(op.address.space, op.bytes));
    step.otherwise(handler_for<SpreadStore, store_checked>(op.address.space, op.bytes));
  }
  prepare_address(step, op.address);
  for (u32 word = 0; word < (op.bytes + 3) / 4; ++word) step.input(op.data.at(word));
}

void prepare(StepBuilder& step, const ir::Fence& /*op*/) { step.run(fence); }

}  // namespace margay::machine
