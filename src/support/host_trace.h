#pragma once

#include <array>
#include <cstdint>
#include <span>

#include "support/integers.h"

namespace margay {

// Where the host program was, as raw return addresses. binary/host_symbols.h gives them names.
struct HostTrace {
  // Thrust at -O0 puts some twenty frames between its caller and the launch.
  static constexpr u32 kMaxDepth = 32;

  // The calling thread's stack, without margay's own frames. Does not allocate.
  static HostTrace capture();

  std::span<const std::uintptr_t> frames() const { return {return_addresses.data(), depth}; }
  bool empty() const { return depth == 0; }
  bool operator==(const HostTrace&) const = default;

  u32 depth = 0;
  std::array<std::uintptr_t, kMaxDepth> return_addresses{};  // Innermost first.
};

}  // namespace margay
