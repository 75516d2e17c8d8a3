#include <algorithm>

#include "machine/interpreter/transfer.h"
#include "numerics/arithmetic.h"

namespace margay::machine {
namespace {

using ir::Combine;
using ir::Space;
using ir::Type;

// What an atomic leaves in memory.
template <Combine how, class T>
T combine(T old, T operand, T expected, bool in_shared) {
  if constexpr (numerics::Float<T>) {
    using namespace numerics;
    if constexpr (how == Combine::Min) return min(old, operand);
    if constexpr (how == Combine::Max) return max(old, operand);
    // The cache's adder for global memory leaves a double NaN as it is, and has no float denormals.
    if (std::same_as<T, double> && !in_shared && (is_nan(old) || is_nan(operand))) {
      return is_nan(operand) ? operand : old;
    }
    if (!std::same_as<T, float> || in_shared) return add(old, operand);
    return flush_to_zero(add(flush_to_zero(old), flush_to_zero(operand)));
  } else {
    switch (how) {
      case Combine::Add: return old + operand;
      case Combine::Min: return std::min(old, operand);
      case Combine::Max: return std::max(old, operand);
      case Combine::And: return old & operand;
      case Combine::Or: return old | operand;
      case Combine::Xor: return old ^ operand;
      case Combine::Increment: return old >= operand ? 0 : old + 1;
      case Combine::Decrement: return old == 0 || old > operand ? operand : old - 1;
      case Combine::Exchange: return operand;
      case Combine::Swap: return old == expected ? operand : old;
    }
  }
}

// Returns what was there.
template <Combine how, class T>
[[gnu::always_inline]] inline T update(std::byte* bytes, T operand, T expected, bool in_shared) {
  using Bits =
      std::tuple_element_t<std::countr_zero(sizeof(T)), std::tuple<u8, u16, u32, u64, u128>>;
  auto* const cell = reinterpret_cast<Bits*>(bytes);
  const auto next = [&](Bits old) {
    return std::bit_cast<Bits>(combine<how>(std::bit_cast<T>(old), operand, expected, in_shared));
  };
  if (in_shared) return std::bit_cast<T>(std::exchange(*cell, next(*cell)));

  // A swap that fails writes nothing, so waiting on a lock does not fight for its cache line.
  Bits old = __atomic_load_n(cell, __ATOMIC_SEQ_CST);
  while (next(old) != old && !__atomic_compare_exchange_n(cell, &old, next(old), true,
                                                          __ATOMIC_SEQ_CST, __ATOMIC_SEQ_CST)) {
  }
  return std::bit_cast<T>(old);
}

Datum datum_of(const Context& context, const std::vector<ir::Row>& rows, u32 lane) {
  Datum datum{};
  for (size_t word = 0; word < rows.size(); ++word)
    datum.at(word) = context.input(rows[word])[lane];
  return datum;
}

template <Combine how, class T>
const Step* atomic_checked(Context& context, const Step& step) {
  using Elements = std::array<T, sizeof(Datum) / sizeof(T)>;
  const auto& op = step.as<ir::Atomic>();
  const CheckedAccess access(context, step, op.address, AccessKind::Atomic, op.bytes, op.ordering);
  for (const u32 lane : EachLane(context.lanes)) {
    auto elements = std::bit_cast<Elements>(datum_of(context, op.operand, lane));
    const auto expected = std::bit_cast<Elements>(datum_of(context, op.expected, lane));
    Elements old{};
    for (u32 i = 0; i < op.bytes / sizeof(T); ++i) {
      old[i] = update<how>(access.bytes(lane) + i * sizeof(T), elements[i], expected[i],
                           access.space(lane) == Space::Shared);
    }
    const auto words = std::bit_cast<Datum>(old);
    for (size_t word = 0; word < op.results.size(); ++word) {
      context.result(op.results[word])[lane] = words.at(word);
    }
    if (!op.results.empty() && lane == first_lane(context.lanes)) {
      context.note_reading(step, access.address(lane), u64{words[1]} << 32 | words[0]);
    }
  }
  access.finish();
  return step.next();
}

// For atomics on one word. Slots: the address, operand, expected and, if it is wanted, result.
template <Combine how, class T>
struct OnOneWord {
  template <Space space, u32 bytes>
  struct Quick {
    [[gnu::always_inline]] static bool attempt(Context& context, const Step& step) {
      Spread spread;
      if (space == Space::Local || !spread_out<space, bytes>(context, step, true, spread)) {
        return false;
      }
      Row offsets;
      assign(offsets, spread.offsets);
      const Row& operand = context.input(step.slots[2]);
      const Row& expected = context.input(step.slots[3]);
      Row& old = context.result(step.slots[4]);
      for (const u32 lane : EachLane(context.lanes)) {
        old[lane] = std::bit_cast<u32>(
            update<how>(spread.origin + offsets[lane], std::bit_cast<T>(operand[lane]),
                        std::bit_cast<T>(expected[lane]), space == Space::Shared));
      }
      if (!step.as<ir::Atomic>().results.empty()) {
        const u32 lane = first_lane(context.lanes);
        context.note_reading(step, offsets[lane], old[lane]);
      }
      return true;
    }
  };

  [[gnu::always_inline]] static const Step* run(Context& context, const Step& step) {
    Space space = step.as<ir::Atomic>().address.space;
    if (space == Space::Generic) space = generic_space(context, step);
    const bool done =
        (space == Space::Shared && attempt_quickly<Quick, Space::Shared, 4>(context, step)) ||
        (space == Space::Global && attempt_quickly<Quick, Space::Global, 4>(context, step));
    return done ? step.next() : atomic_checked<how, T>(context, step);
  }
};

template <Combine how, class T>
Handler handler(const ir::Atomic& op) {
  if constexpr (sizeof(T) == 4) {
    if (op.bytes == 4) return vectorised<OnOneWord<how, T>::run>();
  }
  return atomic_checked<how, T>;
}

// For the operations that do not care about sign.
template <Combine how>
Handler by_size(const ir::Atomic& op) {
  switch (ir::size_of(op.type)) {
    case 2: return handler<how, u16>(op);
    case 4: return handler<how, u32>(op);
    case 8: return handler<how, u64>(op);
    case 16: return handler<how, u128>(op);
    default: return nullptr;
  }
}

template <Combine how>
Handler by_type(const ir::Atomic& op) {
  constexpr bool kOrders = how != Combine::Add;
  switch (op.type) {
    case Type::F16:
    case Type::F16x2: return handler<how, numerics::Half>(op);
    case Type::BF16:
    case Type::BF16x2: return handler<how, numerics::BFloat16>(op);
    case Type::F32: return handler<how, float>(op);
    case Type::F64: return handler<how, double>(op);
    case Type::S32: return handler<how, std::conditional_t<kOrders, s32, u32>>(op);
    case Type::S64: return handler<how, std::conditional_t<kOrders, s64, u64>>(op);
    default: return by_size<how>(op);
  }
}

Handler handler_for(const ir::Atomic& op) {
  switch (op.combine) {
    case Combine::Add: return by_type<Combine::Add>(op);
    case Combine::Min: return by_type<Combine::Min>(op);
    case Combine::Max: return by_type<Combine::Max>(op);
    case Combine::And: return by_size<Combine::And>(op);
    case Combine::Or: return by_size<Combine::Or>(op);
    case Combine::Xor: return by_size<Combine::Xor>(op);
    case Combine::Increment: return by_size<Combine::Increment>(op);
    case Combine::Decrement: return by_size<Combine::Decrement>(op);
    case Combine::Exchange: return by_size<Combine::Exchange>(op);
    case Combine::Swap: return by_size<Combine::Swap>(op);
  }
  return nullptr;
}

}  // namespace

void prepare(StepBuilder& step, const ir::Atomic& op) {
  const Handler handler = handler_for(op);
  if (handler == nullptr) return prepare_refusal(step);
  step.run(handler);
  prepare_address(step, op.address);
  step.input(op.operand.at(0));
  step.input(op.expected.empty() ? ir::kZero : op.expected[0]);
  step.result(op.results.empty() ? ir::kZero : op.results[0]);
}

}  // namespace margay::machine
