#pragma once

#include <optional>
#include <string>
#include <vector>

#include "console/arguments.h"
#include "console/context.h"

namespace margay::console {

// A variable or a kernel parameter.
struct Symbol {
  std::string name;  // As the code has it.
  ir::Space space;
  u64 address;
  u64 size;
};

// The focus's parameters and its local and shared variables, then every global and constant one.
std::vector<Symbol> visible_symbols(const Context& context);

struct Place {
  ir::Space space;  // Never Generic.
  u64 address;
  std::optional<u64> size;  // Up to the end of the symbol, if one was named.
};

// TYPE or TYPE[COUNT]
struct Elements {
  const ValueType* type;
  u64 count;
};

std::optional<ir::Space> accept_space(Arguments& arguments);

// A symbol, a register that holds the address, or a hexadecimal number; then perhaps +OFFSET.
Place parse_place(const Context& context, Arguments& arguments, ir::Space space);

// Without a count, a symbol is taken to its end.
std::optional<Elements> accept_elements(Arguments& arguments, const Place& place);

// Where the focus keeps a byte; null if it is unmapped. Global memory needs no focus.
std::byte* locate(const Context& context, ir::Space space, u64 address);

// Nothing unless every byte is mapped.
std::optional<u128> load(const Context& context, ir::Space space, u64 address, u32 size);

// Throws Error at the first byte that is not.
void require_mapped(const Context& context, const Place& place, u64 size);

// A line for each: its index, its address and its value.
void show_elements(const Context& context, const Place& place, const Elements& elements);

}  // namespace margay::console
