#pragma once

#include <span>
#include <string>
#include <vector>

#include "machine/grid.h"

namespace margay::machine {

struct StackFrame {
  u32 frame;  // Indexes Warp::frames.
  Pc pc;      // In a caller, the call.
};

// A frame as the source has it: inlined calls have their own.
struct SourceFrame {
  StackFrame physical;
  std::string function;  // Demangled.
  std::string file;      // Empty without line information.
  u32 line = 0;
};

// One thread of a resident block, for reports and debuggers. Nothing here faults or is observed.
struct Thread {
  Grid& grid;
  Block& block;
  Warp& warp;
  u32 lane;

  // The thread that a fault describes.
  static Thread at_fault(Grid& grid);

  u32 index() const { return warp.index * kWarpSize + lane; }
  Dim3 position() const { return grid.launch().block.position(index()); }

  // Innermost first; empty once the thread has exited.
  std::vector<StackFrame> call_stack() const;
  std::vector<SourceFrame> backtrace() const;

  // Where a byte is kept, as this thread addresses it; null if it may not.
  std::byte* locate(ir::Space space, u64 address) const;

  // Both return how many leading bytes were accessible.
  size_t read(ir::Space space, u64 address, std::span<std::byte> bytes) const;
  size_t write(ir::Space space, u64 address, std::span<const std::byte> bytes) const;

  // Moves the thread, with its whole path, to another instruction of the same function.
  void jump(u32 instruction) const;
};

// The source frames at a pc, innermost first.
std::vector<SourceFrame> source_frames(StackFrame at);

}  // namespace margay::machine
