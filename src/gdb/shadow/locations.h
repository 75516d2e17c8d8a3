#pragma once

#include "gdb/shadow/source.h"

namespace margay::gdb::shadow {

// A function that has code.
struct Definition {
  Outline* outline;
  Die* die;
  std::vector<Home> homes;  // Of its slots.
};

// Rewrites where a unit's variables are, from the GPU's terms to the address map's, and fills in
// the homes and any end of a prologue that the lines did not show. Wherever a value cannot be
// vouched for it gets no location, and gdb says <optimized out>.
void translate_locations(Die& unit, std::span<Definition> definitions, const Source& source);

}  // namespace margay::gdb::shadow
