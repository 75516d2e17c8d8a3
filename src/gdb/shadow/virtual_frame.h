#pragma once

#include <optional>
#include <span>
#include <unordered_map>

#include "gdb/shadow/tables.h"
#include "machine/thread.h"

namespace margay::gdb::shadow {

// A function of a running program, joined to its shadow.
struct ShadowedCode {
  ShadowedCode(const machine::Code& code, u64 address, std::span<const Home> homes);

  u64 address_of(u32 instruction) const { return address + u64{instruction} * kInstructionBytes; }
  const ir::Register* find(RegisterName name) const;

  u64 address;
  std::span<const Home> homes;
  std::unordered_map<RegisterName, const ir::Register*> registers;
};

// Up to sixteen bytes, some of which may have no value.
struct Cell {
  u128 value = 0;
  u32 known = 0;  // A bit for each byte.

  static Cell of(u128 value, u32 bytes) { return {value, (1U << bytes) - 1}; }
  Cell from(u32 byte) const { return {value >> (8 * byte), known >> byte}; }
  u32 leading_bytes() const { return std::countr_one(known); }
};

// One of a thread's calls, as the bytes that its DWARF describes.
class VirtualFrame {
 public:
  VirtualFrame(const machine::Thread& thread, const machine::Frame& frame, u32 instruction,
               const ShadowedCode& code)
      : thread_(thread), frame_(frame), instruction_(instruction), code_(code) {}

  const machine::Frame& frame() const { return frame_; }
  u64 pc() const { return code_.address_of(instruction_); }
  u64 local_memory() const;

  // These take offsets in the frame, and stay within one slot.
  Cell read_slot(u32 offset) const;
  bool write_slot(u32 offset, std::span<const std::byte> bytes) const;
  const ir::Register* register_holding(u32 offset, u32 bytes) const;  // As its lowest bytes.

  Cell read_register(RegisterName name) const;
  bool write_register(RegisterName name, u32 offset, std::span<const std::byte> bytes) const;

  // The call that the thread has just come back from, if any, and its result from an offset.
  std::optional<ir::FunctionId> finished_call() const;
  Cell read_result(u32 offset) const;

 private:
  const ir::Call* call_before() const;
  std::span<const Home> homes_of_slot(u32 offset) const;
  Cell read_home(const Home& home) const;
  bool write_home(const Home& home, u32 offset, std::span<const std::byte> bytes) const;
  u32 word(ir::Row row) const { return thread_.warp.row(frame_, row)[thread_.lane]; }

  const machine::Thread& thread_;
  const machine::Frame& frame_;
  u32 instruction_;
  const ShadowedCode& code_;
};

}  // namespace margay::gdb::shadow
