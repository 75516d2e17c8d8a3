#pragma once

#include <compare>
#include <span>
#include <string>
#include <string_view>

#include "ir/type.h"

namespace margay::console {

// A way to read bits, as the user names it.
struct ValueType {
  enum class Kind : u8 { Bits, Unsigned, Signed, Half, BFloat16, Float, Double, Predicate };

  std::string_view name;
  Kind kind;
  u32 bytes;

  std::string format(u128 bits) const;

  // Hexadecimal gives the bits themselves. Throws Error if the value does not fit.
  u128 parse(std::string_view text) const;

  std::partial_ordering compare(u128 left, u128 right) const;
};

std::span<const ValueType> value_types();
const ValueType* find_type(std::string_view name);
const ValueType& type_for(ir::Type type);

// Little-endian, and up to 16 bytes.
u128 bits_of(std::span<const std::byte> bytes);
std::span<const std::byte> bytes_of(const u128& bits, u32 size);

}  // namespace margay::console
