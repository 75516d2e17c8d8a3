#pragma once

#include "console/arguments.h"
#include "console/context.h"

namespace margay::console {

// An instruction of the focus's function.
machine::Pc parse_pc(const Context& context, Arguments& arguments);

struct NamedLocation {
  debug::Location location;
  std::string name;  // The same for any two spellings that differ only in what the focus supplied.
};

// PC, FILE:LINE, :LINE, FUNCTION or FUNCTION+PC, up to the end of the line or to `if`.
NamedLocation parse_location(const Context& context, Arguments& arguments);

// Comparisons joined by &&, each of a register, a coordinate, `warp` or `lane` with a number.
// It is checked against the places where the location is now. In later code, one that makes no
// sense holds, so that it is noticed.
debug::Condition parse_condition(Arguments& arguments, std::span<const machine::Pc> places);

}  // namespace margay::console
