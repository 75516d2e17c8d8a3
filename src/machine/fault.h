#pragma once

#include <optional>
#include <string>

#include "ir/space.h"
#include "machine/memory.h"
#include "machine/observer.h"

namespace margay::machine {

// Why a grid cannot go on. The lanes still stand at the instruction, whose access has had no
// effect, and the block is still resident.
struct Fault {
  enum class Kind : u8 {
    OutOfBounds,
    UseAfterFree,
    InvalidAddress,
    Misaligned,
    ReadOnly,  // A write to constant or parameter memory.
    InvalidFree,
    InvalidCall,  // Through a bad function pointer, or past a jump table.
    InvalidBarrier,
    StackOverflow,
    Assert,
    Trap,
    Deadlock,     // Every live lane of the block waits at a barrier or a collective.
    Unsupported,  // margay's failing, not the program's.
  };

  struct BadAccess {
    AccessKind kind;
    ir::Space space;  // Never Generic.
    u64 address;      // In that space.
    u32 bytes;
    u64 valid_begin = 0;  // What the thread may touch of shared, local or parameter memory.
    u64 valid_end = 0;
  };

  struct Assertion {
    std::string expression;
    std::string file;
    u32 line;
    std::string function;
  };

  Kind kind;
  u64 block = 0;
  u32 warp = 0;
  LaneMask lanes = 0;  // All that failed here. The rest describes the first.
  std::optional<BadAccess> access;
  std::optional<Allocation> allocation;  // The one that was freed or missed.
  std::optional<Assertion> assertion;
  std::string detail;  // For the kinds that have none of the above.
};

}  // namespace margay::machine
