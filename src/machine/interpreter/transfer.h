#pragma once

#include <atomic>

#include "machine/interpreter/access.h"
#include "machine/interpreter/targets.h"

// What loads and stores have in common. Their slots are the address, then the data's rows.
namespace margay::machine {

inline constexpr u32 kFirstDataSlot = 2;

template <u32 bytes>
inline constexpr u32 kWordsIn = (bytes + 3) / 4;

// One lane's data.
using Datum = std::array<u32, 8>;

// Calls visit(T{}) with the type that the host moves in one piece, so that other blocks never see
// half of an access that the GPU makes whole.
void with_unit_for(u32 bytes, auto visit) {
  using Quad = u32 __attribute__((vector_size(16)));
  switch (bytes) {
    case 1: return visit(u8{});
    case 2: return visit(u16{});
    case 4: return visit(u32{});
    case 8: return visit(u64{});
    default: return visit(Quad{});
  }
}

// Runs Quick<space, bytes>::attempt for the space that the step's lanes point into.
template <template <ir::Space, u32> class Quick, ir::Space space, u32 bytes>
[[gnu::always_inline]] inline bool attempt_quickly(Context& context, const Step& step) {
  using enum ir::Space;
  if (context.observes_accesses) return false;
  if constexpr (space != Generic) {
    return Quick<space, bytes>::attempt(context, step);
  } else {
    switch (generic_space(context, step)) {
      case Global: return Quick<Global, bytes>::attempt(context, step);
      case Shared: return Quick<Shared, bytes>::attempt(context, step);
      case Local: return Quick<Local, bytes>::attempt(context, step);
      default: return false;
    }
  }
}

// A handler that leaves to step.otherwise, or to `checked`, whatever Quick cannot do.
template <template <ir::Space, u32> class Quick, ir::Space space, u32 bytes, Handler checked>
[[gnu::always_inline]] inline const Step* transfer(Context& context, const Step& step) {
  if (attempt_quickly<Quick, space, bytes>(context, step)) return step.next();
  if constexpr (checked == nullptr) {
    return step.otherwise(context, step);
  } else {
    return checked(context, step);
  }
}

template <template <ir::Space, u32> class Quick, Handler checked = nullptr>
Handler handler_for(ir::Space space, u32 bytes) {
  const auto in_space = [&]<u32 size>(std::integral_constant<u32, size>) {
    using enum ir::Space;
    switch (space) {
      case Generic: return vectorised<transfer<Quick, Generic, size, checked>>();
      case Shared: return vectorised<transfer<Quick, Shared, size, checked>>();
      case Local: return vectorised<transfer<Quick, Local, size, checked>>();
      case Parameter: return vectorised<transfer<Quick, Parameter, size, checked>>();
      default: return vectorised<transfer<Quick, Global, size, checked>>();
    }
  };
  switch (bytes) {
    case 1: return in_space(std::integral_constant<u32, 1>());
    case 2: return in_space(std::integral_constant<u32, 2>());
    case 4: return in_space(std::integral_constant<u32, 4>());
    case 8: return in_space(std::integral_constant<u32, 8>());
    default: return in_space(std::integral_constant<u32, 16>());
  }
}

// Hardware coalesces by quarter warps, and so programs arrange their addresses that way.
inline constexpr u32 kGroup = 8;

[[gnu::always_inline]] inline Words group_leaders(Words words) {
  return __builtin_shufflevector(words, words, 0, 0, 0, 0, 0, 0, 0, 0, 8, 8, 8, 8, 8, 8, 8, 8, 16,
                                 16, 16, 16, 16, 16, 16, 16, 24, 24, 24, 24, 24, 24, 24, 24);
}

// Whether each lane's offset is `step` beyond that of the lane before it in its group.
[[gnu::always_inline]] inline bool groups_step_by(Words offsets, u32 step) {
  return all_zero((offsets - kLaneNumbers % kGroup * step) ^ group_leaders(offsets));
}

}  // namespace margay::machine
