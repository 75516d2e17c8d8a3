#pragma once

#include <string_view>

#include "gdb/condition/scope.h"

// C's conversions and operators, on operands that are numbers or pointers.
namespace margay::gdb::condition {

inline constexpr Type kInt{};
inline constexpr Type kLong{.size = 8};
inline constexpr Type kFloat{Type::Kind::Real, 4};
inline constexpr Type kDouble{Type::Kind::Real, 8};

Operand constant(u64 bits, Type type);

// Reads the operand if it is in memory. An array stands for its address.
Operand value_of(Operand operand);

Operand convert(Operand operand, Type type);
Operand truth_of(Operand operand);

Operand apply(char unary, Operand operand);
Operand apply(std::string_view binary, Operand left, Operand right);

}  // namespace margay::gdb::condition
