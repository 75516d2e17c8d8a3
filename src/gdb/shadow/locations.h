#pragma once

#include "gdb/shadow/source.h"

namespace margay::gdb::shadow {

// A function that has code.
struct Definition {
  const Outline* outline;
  Die* die;
  std::vector<Home> homes;  // Of its slots.
};

// Rewrites where a unit's variables are, from the GPU's terms to the address map's, and fills in
// the homes. Wherever a value cannot be vouched for it gets no location: gdb's <optimized out>.
void translate_locations(Die& unit, std::span<Definition> definitions, const Source& source);

}  // namespace margay::gdb::shadow
