#pragma once

// What the families of lane functions share.

#include <bit>
#include <concepts>

#include "ir/opcode.h"
#include "numerics/format.h"

namespace margay::ir::lane {

using numerics::BFloat16;
using numerics::Half;

template <class T>
struct Pair {
  T low;
  T high;
};

// A 64-bit value as its two rows. Working on the halves keeps vector code in 32-bit elements.
using Wide = Pair<u32>;

template <class T>
inline constexpr u32 kBits = 8 * sizeof(T);

template <class T>
inline constexpr Type kType = integer_type(sizeof(T), std::signed_integral<T>);
template <>
inline constexpr Type kType<float> = Type::F32;
template <>
inline constexpr Type kType<double> = Type::F64;
template <>
inline constexpr Type kType<Half> = Type::F16;
template <>
inline constexpr Type kType<BFloat16> = Type::BF16;
template <>
inline constexpr Type kType<Pair<Half>> = Type::F16x2;
template <>
inline constexpr Type kType<Pair<BFloat16>> = Type::BF16x2;

template <auto Function>
struct Variants;

template <class Result, class... Operands, Result (*Function)(Operands...)>
struct Variants<Function> {
  static Pair<Result> on_halves(Pair<Operands>... x) {
    return {Function(x.low...), Function(x.high...)};
  }
  static Result flushing(Operands... x) { return flush(Function(flush(x)...)); }

  template <class T>
  static T flush(T x) {
    if constexpr (numerics::Float<T>) return numerics::flush_to_zero(x);
    return x;
  }
};

// The function applied to the low halves and to the high halves.
template <auto Function>
inline constexpr auto kOnHalves = &Variants<Function>::on_halves;

// The function with subnormal operands and results taken as zero.
template <auto Function>
inline constexpr auto kFlushing = &Variants<Function>::flushing;

template <auto Function, class Table>
void define(Table& table, Opcode opcode, Type type, Type from = Type::None) {
  table.template define<Function>(Meaning{opcode, type, from});
}

template <auto Function, class Table>
void define_flushing(Table& table, Opcode opcode, Type type, Type from = Type::None) {
  table.template define<Function>(Meaning{opcode, type, from, true});
}

}  // namespace margay::ir::lane
