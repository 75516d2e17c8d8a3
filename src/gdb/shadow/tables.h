#pragma once

#include <string_view>

#include "gdb/shadow/flow.h"
#include "gdb/shadow/register_name.h"

// The sections of a shadow that are for the agent: arrays of these records.
namespace margay::gdb::shadow {

inline constexpr std::string_view kFunctionsSection = ".margay.functions";
inline constexpr std::string_view kHomesSection = ".margay.homes";

// Where some bytes of a value are kept while a thread stands in a span. Several homes may hold the
// same bytes: the first is read, and all are written.
struct Home {
  u32 offset;  // In the value; in a shadow's table, in the frame.
  u32 bytes;
  Span span;
  RegisterName name;
  u32 source_offset = 0;  // In the register, or from the local address that it holds.
  u32 is_spilled = 0;
};

// One for each function, by ir::FunctionId, which is also the order of their addresses.
struct FunctionRecord {
  u32 offset;  // Of its code in the module.
  u32 instructions;
  u32 first_home;  // Its homes are sorted by slot.
  u32 homes;
  u32 returns_class;  // gdb then wants the result's address, and not its bytes.
};

}  // namespace margay::gdb::shadow
