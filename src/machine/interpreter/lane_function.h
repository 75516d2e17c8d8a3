#pragma once

#include <bit>
#include <map>
#include <tuple>
#include <type_traits>

#include "machine/interpreter/context.h"
#include "machine/interpreter/targets.h"

// Turns the lane functions of ir/meanings.h into handlers that run a whole warp.
namespace margay::machine {

template <class T>
inline constexpr u32 kRowsOf = sizeof(T) > sizeof(u32) ? 2 : 1;

template <size_t bytes>
using UnsignedOfSize = std::tuple_element_t<std::countr_zero(bytes), std::tuple<u8, u16, u32, u64>>;

template <class T>
[[gnu::always_inline]] inline T read_lane(const Row* const* rows, u32 lane) {
  const u32 low = (*rows[0])[lane];
  if constexpr (std::same_as<T, bool>) {
    return static_cast<s32>(low) < 0;
  } else if constexpr (kRowsOf<T> == 2) {
    return std::bit_cast<T>(u64{(*rows[1])[lane]} << 32 | low);
  } else {
    return std::bit_cast<T>(static_cast<UnsignedOfSize<sizeof(T)>>(low));
  }
}

template <class T>
[[gnu::always_inline]] inline void write_lane(Row* rows, u32 lane, T value) {
  if constexpr (std::same_as<T, bool>) {
    rows[0][lane] = value ? ~0U : 0;
  } else if constexpr (kRowsOf<T> == 2) {
    rows[0][lane] = std::bit_cast<u64>(value);
    rows[1][lane] = std::bit_cast<u64>(value) >> 32;
  } else if constexpr (std::integral<T>) {
    rows[0][lane] = static_cast<s32>(value);  // NOLINT(bugprone-signed-char-misuse, cert-str34-c)
  } else {
    rows[0][lane] = std::bit_cast<UnsignedOfSize<sizeof(T)>>(value);
  }
}

// The types of a function's inputs or results, laid out as consecutive rows.
template <class... Ts>
struct Operands {
  static constexpr u32 kRows = (kRowsOf<Ts> + ... + 0);
  static constexpr std::array<u32, sizeof...(Ts)> kWidths = {kRowsOf<Ts>...};

  static constexpr u32 first_row(size_t operand) {
    u32 row = 0;
    for (size_t i = 0; i < operand; ++i) row += kWidths[i];
    return row;
  }
};

template <class T>
struct Results : Operands<T> {
  [[gnu::always_inline]] static void write(Row* rows, u32 lane, T value) {
    write_lane(rows, lane, value);
  }
};

template <template <class...> class Tuple, class... Ts>
  requires requires { std::tuple_size<Tuple<Ts...>>::value; }
struct Results<Tuple<Ts...>> : Operands<Ts...> {
  [[gnu::always_inline]] static void write(Row* rows, u32 lane, const Tuple<Ts...>& values) {
    std::apply([&](Ts... value) { ((write_lane(rows, lane, value), rows += kRowsOf<Ts>), ...); },
               values);
  }
};

// Slots: the rows of the results, then those of the inputs.
template <auto function, class Result, class... Args>
struct WarpFunction {
  using In = Operands<Args...>;
  using Out = Results<Result>;

  template <size_t... i>
  [[gnu::always_inline]] static Result call(const Row* const* inputs, u32 lane,
                                            std::index_sequence<i...> /*operands*/) {
    [[clang::always_inline]] return function(
        read_lane<Args>(inputs + std::integral_constant<u32, In::first_row(i)>(), lane)...);
  }

  [[gnu::always_inline]] static const Step* run(Context& context, const Step& step) {
    std::array<const Row*, In::kRows> inputs;
#pragma clang loop unroll(full)
    for (u32 i = 0; i < In::kRows; ++i) inputs[i] = &context.input(step.slots[Out::kRows + i]);

    std::array<Row, Out::kRows> results;
#pragma clang loop vectorize(enable)
    for (u32 lane = 0; lane < kWarpSize; ++lane) {
      Out::write(results.data(), lane,
                 call(inputs.data(), lane, std::index_sequence_for<Args...>()));
    }
#pragma clang loop unroll(full)
    for (u32 i = 0; i < Out::kRows; ++i) context.write(step.slots[i], words_of(results[i]));
    return step.next();
  }
};

// The interpreter's Table for ir::define_meanings.
class LaneFunctions {
 public:
  struct Entry {
    Handler handler;
    std::span<const u32> result_rows;
    std::span<const u32> input_rows;
  };

  template <auto function>
  void define(ir::Meaning meaning) {
    add(meaning, entry_for<function>(function));
  }

  const Entry* find(ir::Meaning meaning) const;

 private:
  template <auto function, class Result, class... Args>
  static Entry entry_for(Result (* /*signature*/)(Args...)) {
    using Warpwide = WarpFunction<function, Result, Args...>;
    return {vectorised<Warpwide::run>(), Warpwide::Out::kWidths, Warpwide::In::kWidths};
  }

  void add(ir::Meaning meaning, const Entry& entry);

  std::map<ir::Meaning, Entry> entries_;
};

}  // namespace margay::machine
