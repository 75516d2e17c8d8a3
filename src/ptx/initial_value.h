#pragma once

#include "ptx/unit.h"

namespace margay::ptx {

// Reads what follows a variable's `=`. An array whose length was left out takes it from there.
void read_initial_value(Lexer& lexer, const Unit& unit, const Declaration& declaration,
                        ir::Variable& variable);

}  // namespace margay::ptx
