#pragma once

#include "gdb/shadow/die.h"

namespace margay::gdb::shadow {

Die& add_base_type(Die& unit, DieTree& tree, std::string_view name, u64 bytes, u64 encoding);

// Restates the types that gdb would mistake, or can do more with in another form.
void adapt_types(Die& unit, DieTree& tree);

}  // namespace margay::gdb::shadow
