#pragma once

#include <array>

#include "sass/forms.h"

// What more than one family needs.
namespace margay::sass {

// .RN, .RZ, .RM or .RP, with .FTZ and .SAT.
ir::Mode float_mode(Lowering& in);

// .LT, .GEU and the like.
ir::Condition comparison(Lowering& in);

// .AND, .OR or .XOR: how a comparison is combined with the predicate that follows its operands.
Opcode combination(Lowering& in);
void combine(Lowering& in, Opcode how, Row result, Row outcome, Row other);

// The last operand of the MNMX instructions: the smaller where it is true, else the larger.
void min_or_max(Lowering& in, Type type, Value result, Row smaller, auto compute_with) {
  if (const std::optional<u32> known = in.constant_in(smaller)) {
    compute_with(*known != 0 ? Opcode::Min : Opcode::Max, result);
    return;
  }
  const Value least = in.temporary(type);
  const Value most = in.temporary(type);
  compute_with(Opcode::Min, least);
  compute_with(Opcode::Max, most);
  in.select(type, result, least, most, smaller);
}

// FMNMX, FMNMX3 and HMNMX2: d, `count` operands that `read` takes, smaller.
void float_min_or_max(Lowering& in, Type type, size_t count, Value (*read)(Lowering&, Type));

// For an instruction that every lane runs, and to which its guard is an input.
Row take_guard(Lowering& in);

// The next operand, as an address in the space.
ir::Address take_address(Lowering& in, ir::Space space);

// Moves the part that .B1 to .B3 or .H1 names on the next operand down to the low bits.
Row selected_part(Lowering& in, Type type);

}  // namespace margay::sass
