#pragma once

#include "ir/space.h"
#include "support/dim3.h"

// The addresses that gdb sees. Shadows are linked against this map and the agent serves it.
//
// Data in memory has the generic address that device code uses, so `&x` equals the program's own
// pointer to x. What has no address on a GPU gets one that no host process can have, whose top
// four bits name its region.
namespace margay::gdb::shadow {

enum class Region : u8 {
  Memory,         // Host memory, device memory, and the windows of ir/space.h.
  NoRegisters,    // Where a register's address lands in a host frame. Never readable.
  Builtins,       // threadIdx and its kin.
  VariableCells,  // Module number, then a pointer to each of its variables.
  Frames,         // Thread, call depth, then the frame's header and slots.
  Registers,      // Thread, call depth, then the register's name.
  Code,           // Module number, then the offset in the module.
};

inline constexpr u32 kRegionShift = 60;

constexpr u64 start_of(Region region) { return u64{static_cast<u8>(region)} << kRegionShift; }

constexpr Region region_of(u64 address) {
  const u64 region = address >> kRegionShift;
  return region <= static_cast<u8>(Region::Code) ? static_cast<Region>(region) : Region::Memory;
}

constexpr bool is_code(u64 address) { return region_of(address) == Region::Code; }

// Kept in registers: watch it by reading it again after each instruction.
constexpr bool is_in_register(u64 address) {
  return region_of(address) == Region::Frames || region_of(address) == Region::Registers;
}

// Only the agent can serve these. The same goes for machine::Memory::is_device_address.
constexpr bool is_virtual(u64 address) {
  return region_of(address) != Region::Memory || ir::space_of(address) != ir::Space::Global;
}

constexpr u64 generic_address(ir::Space space, u64 address) {
  return u64{ir::window_of(space)} << 32 | address;
}

// ---- Modules ----

// Part of the hash of a module's contents, so that gdb and the program agree on it without asking.
enum class ModuleNumber : u32 {};
inline constexpr u32 kModuleNumbers = 1U << 28;

constexpr ModuleNumber module_of(u64 address) {
  return ModuleNumber{static_cast<u32>(address >> 32) % kModuleNumbers};
}
constexpr u64 start_of(Region region, ModuleNumber module) {
  return start_of(region) | u64{static_cast<u32>(module)} << 32;
}

// In PTX as in SASS. Code has no bytes of its own: it reads as x86 no-ops.
inline constexpr u32 kInstructionBytes = 16;
inline constexpr u8 kCodeByte = 0x90;

constexpr u64 variable_cell(ModuleNumber module, u32 variable) {
  return start_of(Region::VariableCells, module) + u64{variable} * sizeof(u64);
}

inline constexpr u64 kMaxCodeBytes = u64{1} << 32;

// The pc of the GPU thread between kernels. Every shadow names it `gpu_idle`.
inline constexpr u64 kIdlePc = start_of(Region::Code);

// What Region::Builtins holds.
struct Builtins {
  Dim3 thread_index;
  Dim3 block_index;
  Dim3 block_size;
  Dim3 grid_size;
};

// ---- Frames ----

inline constexpr u32 kFrameBits = 24;
inline constexpr u32 kDepthBits = 14;
inline constexpr u64 kFrameBytes = u64{1} << kFrameBits;
inline constexpr u32 kMaxDepth = (1U << kDepthBits) - 1;

// A call's rsp. It differs between threads, so that gdb does not take one's frame for another's,
// and falls with depth, as gdb expects. A kernel has depth zero.
constexpr u64 frame_address(u64 thread_in_grid, u32 depth) {
  const u64 frame = (thread_in_grid << kDepthBits | (kMaxDepth - depth)) << kFrameBits;
  return start_of(Region::Frames) | frame % start_of(Region{1});
}
constexpr u32 depth_of(u64 address) { return kMaxDepth - (address >> kFrameBits & kMaxDepth); }

// What a frame starts with. It fills one line of gdb's stack cache.
struct alignas(64) FrameHeader {
  u64 return_address;
  u64 local_memory;  // The generic address of the call's local variables.
};

// Then comes the value that a call has just returned, and then a slot for each variable that is
// kept in registers.
inline constexpr u32 kResultOffset = sizeof(FrameHeader);
inline constexpr u32 kSlotsOffset = 0x100000;
inline constexpr u32 kSlotBytes = 16;

}  // namespace margay::gdb::shadow
