#pragma once

#include "support/integers.h"

namespace margay::ir {

inline constexpr u32 kWarpSize = 32;

// Names a row: one 32-bit word for each lane of a warp. Every operand is made of rows.
// A predicate is a row whose words are all ones or zero.
struct Row {
  enum class Bank : u8 {
    Registers,  // Those of the running function.
    Constants,  // Body::constants, the same in every lane.
  };
  Bank bank = Bank::Constants;
  u32 index = 0;

  bool operator==(const Row&) const = default;
};

// Constant 0 of every body is zero, so a row that is left unset reads as zero. As a result, it
// means that the result is not wanted.
inline constexpr Row kZero{};

// An operand of up to 64 bits. Narrower types use only `low`, and are read from its low bits.
struct Value {
  Value() = default;
  Value(Row low, Row high = kZero) : low(low), high(high) {}  // NOLINT(*-explicit-constructor)

  Row low;
  Row high;

  bool operator==(const Value&) const = default;
};

}  // namespace margay::ir
