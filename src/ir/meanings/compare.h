#pragma once

#include "ir/meanings/lane.h"

namespace margay::ir {
namespace lane::compare {

template <class T>
bool equal(T a, T b) {
  return a == b;
}

template <class T>
bool less(T a, T b) {
  return a < b;
}

template <class T>
bool less_equal(T a, T b) {
  return a <= b;
}

template <class T>
bool less_or_greater(T a, T b) {
  return __builtin_islessgreater(a, b);
}

template <class T>
bool unordered(T a, T b) {
  return __builtin_isunordered(a, b);
}

inline bool equal_wide(Wide a, Wide b) { return ((a.low ^ b.low) | (a.high ^ b.high)) == 0; }

template <class High>
bool less_wide(Wide a, Wide b) {
  return a.high == b.high ? a.low < b.low : static_cast<High>(a.high) < static_cast<High>(b.high);
}

template <class High>
bool less_equal_wide(Wide a, Wide b) {
  return !less_wide<High>(b, a);
}

template <class T, bool (*Holds)(T, T)>
bool negated(T a, T b) {
  return !Holds(a, b);
}

template <class T>
bool in_class(T a, u32 classes) {
  using namespace numerics;
  const FloatClass tiny = is_zero(a) ? kIsZero : kIsSubnormal;
  const FloatClass finite = is_tiny(a) ? tiny : kIsNormal;
  const FloatClass special = is_nan(a) ? kIsNan : kIsInfinite;
  return (classes & (is_finite(a) ? finite : special)) != 0;
}

template <class T, bool (*Holds)(T, T), class Table>
void define_both(Table& table, Type type, Opcode opcode, Opcode opposite) {
  define<Holds>(table, opcode, type);
  define<negated<T, Holds>>(table, opposite, type);
}

template <class T, class Table>
void define_order(Table& table) {
  define<less<T>>(table, Opcode::Less, kType<T>);
  define<less_equal<T>>(table, Opcode::LessEqual, kType<T>);
}

template <class T, class Table>
void define_for_float(Table& table) {
  using enum Opcode;
  define_both<T, equal<T>>(table, kType<T>, Equal, NotEqual);
  define_both<T, less<T>>(table, kType<T>, Less, NotLess);
  define_both<T, less_equal<T>>(table, kType<T>, LessEqual, NotLessEqual);
  define_both<T, less_or_greater<T>>(table, kType<T>, LessOrGreater, NotLessOrGreater);
  define_both<T, unordered<T>>(table, kType<T>, Unordered, Ordered);
  define<in_class<T>>(table, InClass, kType<T>);
}

}  // namespace lane::compare

template <class Table>
void define_compare(Table& table) {
  using namespace lane;
  using namespace lane::compare;
  using enum Opcode;
  using enum Type;
  define_both<u16, equal<u16>>(table, U16, Equal, NotEqual);
  define_both<u32, equal<u32>>(table, U32, Equal, NotEqual);
  define_both<Wide, equal_wide>(table, U64, Equal, NotEqual);
  define_order<u16>(table);
  define_order<s16>(table);
  define_order<u32>(table);
  define_order<s32>(table);
  define<less_wide<u32>>(table, Less, U64);
  define<less_wide<s32>>(table, Less, S64);
  define<less_equal_wide<u32>>(table, LessEqual, U64);
  define<less_equal_wide<s32>>(table, LessEqual, S64);
  define_for_float<float>(table);
  define_for_float<double>(table);
}

}  // namespace margay::ir
