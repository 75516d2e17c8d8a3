#pragma once

#include <bitset>
#include <string_view>

#include "gdb/shadow/flow.h"
#include "gdb/shadow/register_name.h"

// The sections of a shadow that are for the agent: arrays of these records.
namespace margay::gdb::shadow {

inline constexpr std::string_view kFunctionsSection = ".margay.functions";
inline constexpr std::string_view kHomesSection = ".margay.homes";
inline constexpr std::string_view kSavesSection = ".margay.saves";

// Where some bytes of a value are kept while a thread stands in a span. Several homes may hold the
// same bytes: the first is read, and all that agree with it are written.
struct Home {
  u32 offset;  // In the value; in a shadow's table, in the frame.
  u32 bytes;
  Span span;
  RegisterName name;
  u32 source_offset = 0;  // In the register, or from the local address that it holds.
  u32 is_spilled = 0;
};

// While a SASS function stands in the span, its caller's value of a register is at this offset from
// the stack pointer. The caller's stack pointer is not stored there: it is that address.
struct Save {
  Span span;
  RegisterName name;
  u32 offset;
};

using RegisterSet = std::bitset<256>;  // Of the R registers.

// One for each function, by ir::FunctionId, which is also the order of their addresses.
struct FunctionRecord {
  u32 offset;  // Of its code in the module.
  u32 instructions;
  u32 first_home;  // Its homes are sorted by slot.
  u32 homes;
  u32 first_save;
  u32 saves;
  RegisterSet preserved;  // Those that have the caller's value wherever they have no Save.
  u32 prologue_end;
  u32 returns_class;  // gdb then wants the result's address, and not its bytes.

  bool preserves(RegisterName name) const {
    return static_cast<u32>(name) < preserved.size() && preserved[static_cast<u32>(name)];
  }
};

}  // namespace margay::gdb::shadow
