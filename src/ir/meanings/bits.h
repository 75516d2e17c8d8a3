#pragma once

#include <algorithm>
#include <bit>
#include <type_traits>

#include "ir/meanings/lane.h"

namespace margay::ir {
namespace lane::bits {

inline u32 bit_and(u32 a, u32 b) { return a & b; }
inline u32 bit_or(u32 a, u32 b) { return a | b; }
inline u32 bit_xor(u32 a, u32 b) { return a ^ b; }

template <class T>
T blend(T mask, T where_set, T where_clear) {
  return (where_set & mask) | (where_clear & ~mask);
}

// Each bit of the result is bit 4a + 2b + c of the table.
inline u32 logic3(u32 a, u32 b, u32 c, u32 table) {
  const auto entry = [&](u32 i) { return 0 - (table >> i & 1); };
  const auto by_c = [&](u32 i) { return blend(c, entry(i + 1), entry(i)); };
  return blend(a, blend(b, by_c(6), by_c(4)), blend(b, by_c(2), by_c(0)));
}

template <class T>
T shift_left(T a, u32 n) {
  return n < kBits<T> ? a << n : 0;
}

template <class T>
T shift_right(T a, u32 n) {
  if constexpr (std::is_signed_v<T>) return a >> std::min(n, kBits<T> - 1);
  return n < kBits<T> ? a >> n : 0;
}

// A distance that wraps below zero is a large one, and shifts everything out.
inline Wide shift_left_wide(Wide a, u32 n) {
  return {shift_left(a.low, n),
          shift_left(a.high, n) | shift_right(a.low, 32 - n) | shift_left(a.low, n - 32)};
}

inline u32 funnel_left(u32 low, u32 high, u32 n) {
  n = std::min(n, 32U);
  return shift_left(high, n) | shift_right(low, 32 - n);
}

inline u32 funnel_right(u32 low, u32 high, u32 n) {
  n = std::min(n, 32U);
  return shift_right(low, n) | shift_left(high, 32 - n);
}

template <class High>
Wide shift_right_wide(Wide a, u32 n) {
  const auto high = static_cast<High>(a.high);
  const u32 low = n < 32 ? funnel_right(a.low, a.high, n) : shift_right(high, n - 32);
  return {low, static_cast<u32>(shift_right(high, n))};
}

template <class T>
u32 pop_count(T a) {
  return std::popcount(a);
}

template <class T>
u32 leading_zeros(T a) {
  return std::countl_zero(a);
}

// The highest bit that differs from the sign; all ones if there is none.
template <class T>
u32 find_highest(T a) {
  return std::bit_width(static_cast<std::make_unsigned_t<T>>(a < 0 ? ~a : a)) - 1;
}

// The offset-th set bit from base on, upwards or downwards; all ones if there is none.
inline u32 find_nth(u32 bits, u32 base, s32 offset) {
  if (offset == 0) return (shift_right(bits, base) & 1) != 0 ? base : ~0U;
  const s32 step = offset > 0 ? 1 : -1;
  for (u32 position = base; position < 32; position += step) {
    if ((bits >> position & 1) != 0) offset -= step;
    if (offset == 0) return position;
  }
  return ~0U;
}

template <class T>
T reverse(T a) {
  T mask = ~T{0};
  for (u32 n = kBits<T> / 2; n > 0; n /= 2) {
    mask ^= mask << n;
    a = blend<T>(mask, a >> n, a << n);
  }
  return a;
}

template <class T>
T field_mask(u32 position, u32 length) {
  return shift_left<T>(~shift_left(~T{0}, length), position);
}

// The low `length` bits, extended by the sign if T has one.
template <class T>
T extend(T a, u32 length) {
  const u32 unused = kBits<T> - std::min(length, kBits<T>);
  return shift_right(shift_left(a, unused), unused);
}

template <class T>
T extract_field(T a, u8 position, u8 length) {
  return extend(shift_right(a, position), length);
}

template <class T>
T insert_field(T field, T into, u8 position, u8 length) {
  return blend(field_mask<T>(position, length), shift_left(field, position), into);
}

// Each of four nibbles picks one of the eight bytes, or with its top bit set that byte's sign.
inline u32 permute(u32 a, u32 b, u32 selectors) {
  const auto pick = [&](u32 i) {
    const u32 selector = selectors >> (4 * i);
    const u32 byte = ((selector & 4) != 0 ? b : a) >> (8 * (selector & 3)) & 0xff;
    return ((selector & 8) != 0 ? (byte >> 7) * 0xff : byte) << (8 * i);
  };
  return pick(0) | pick(1) | pick(2) | pick(3);
}

inline u32 pack(u32 low, u32 high) { return (low & 0xffff) | high << 16; }

template <class T, class Table>
void define_for(Table& table) {
  using enum Opcode;
  using Signed = std::make_signed_t<T>;
  define<pop_count<T>>(table, PopCount, kType<T>);
  define<leading_zeros<T>>(table, LeadingZeros, kType<T>);
  define<find_highest<T>>(table, FindHighest, kType<T>);
  define<find_highest<Signed>>(table, FindHighest, kType<Signed>);
  define<reverse<T>>(table, Reverse, kType<T>);
  define<extract_field<T>>(table, ExtractField, kType<T>);
  define<extract_field<Signed>>(table, ExtractField, kType<Signed>);
  define<insert_field<T>>(table, InsertField, kType<T>);
}

}  // namespace lane::bits

template <class Table>
void define_bits(Table& table) {
  using namespace lane;
  using namespace lane::bits;
  using enum Opcode;
  using enum Type;
  define<bit_and>(table, And, U32);
  define<bit_or>(table, Or, U32);
  define<bit_xor>(table, Xor, U32);
  define<kOnHalves<bit_and>>(table, And, U64);
  define<kOnHalves<bit_or>>(table, Or, U64);
  define<kOnHalves<bit_xor>>(table, Xor, U64);
  define<logic3>(table, Logic3, U32);
  define<shift_left<u32>>(table, ShiftLeft, U32);
  define<shift_left_wide>(table, ShiftLeft, U64);
  define<shift_right<u32>>(table, ShiftRight, U32);
  define<shift_right<s32>>(table, ShiftRight, S32);
  define<shift_right_wide<u32>>(table, ShiftRight, U64);
  define<shift_right_wide<s32>>(table, ShiftRight, S64);
  define<funnel_left>(table, FunnelLeft, U32);
  define<funnel_right>(table, FunnelRight, U32);
  define<find_nth>(table, FindNth, U32);
  define<field_mask<u32>>(table, FieldMask, U32);
  define<extend<u32>>(table, Extend, U32);
  define<extend<s32>>(table, Extend, S32);
  define<permute>(table, Permute, U32);
  define<pack>(table, Pack, U32);
  define_for<u32>(table);
  define_for<u64>(table);
}

}  // namespace margay::ir
