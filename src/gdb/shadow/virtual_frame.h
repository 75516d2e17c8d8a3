#pragma once

#include <optional>
#include <span>

#include "gdb/shadow/loaded_shadows.h"
#include "machine/thread.h"

namespace margay::gdb::shadow {

// Up to sixteen bytes, some of which may have no value.
struct Cell {
  u128 value = 0;
  u32 known = 0;  // A bit for each byte.

  static Cell of(u128 value, u32 bytes) { return {value, (1U << bytes) - 1}; }
  Cell from(u32 byte) const { return {value >> (8 * byte), known >> byte}; }
  u8 at(u32 byte) const { return value >> (8 * byte); }
  u32 leading_bytes() const { return std::countr_one(known); }
};

// One of a thread's calls, as the bytes that its DWARF describes.
class VirtualFrame {
 public:
  // Nothing if the thread has exited, or has no call that deep.
  static std::optional<VirtualFrame> innermost(const LoadedShadows& shadows,
                                               const machine::Thread& thread);
  static std::optional<VirtualFrame> at_depth(const LoadedShadows& shadows,
                                              const machine::Thread& thread, u32 depth);

  const machine::Frame& frame() const { return *frame_; }
  u64 pc() const { return code_->address_of(instruction_); }

  // These take offsets in the frame, and reach no further than the end of a field or slot.
  Cell read(u32 offset) const;
  bool write(u32 offset, std::span<const std::byte> bytes) const;

  // For reading many lanes at once: the register whose lowest bytes these are, if there is one;
  // and whether all lanes of the call have the same here.
  const ir::Register* register_holding(u32 offset, u32 bytes) const;
  bool is_uniform(u32 offset) const { return offset < kResultOffset && !is_sass(); }

  Cell read_register(RegisterName name) const;
  bool write_register(RegisterName name, u32 offset, std::span<const std::byte> bytes) const;

  // The function that the thread has just come back from, if any.
  const FunctionRecord* finished_call() const;

 private:
  // Where a register's value is for this call. It is lost if it is in none of them.
  struct Place {
    const ir::Register* live = nullptr;
    std::optional<u32> local_address;
    std::optional<u32> value;
  };

  VirtualFrame(const LoadedShadows& shadows, const machine::Thread& thread, u32 frame,
               u32 instruction);
  VirtualFrame caller() const { return {*shadows_, *thread_, frame_->caller, frame_->call_site}; }
  bool is_sass() const { return frame_->code->program().module().isa == ir::Isa::Sass; }

  Place place_of(RegisterName name) const;
  const Save* save_of(RegisterName name) const;

  Cell read_header(u32 offset) const;
  Cell read_result(u32 offset) const;
  Cell read_slot(u32 offset) const;
  Cell read_home(const Home& home) const;
  Cell read_local(u32 address) const;
  bool write_home(const Home& home, u32 offset, std::span<const std::byte> bytes) const;
  bool write_local(u32 address, std::span<const std::byte> bytes) const;

  const ir::Call* call_before() const;
  std::span<const Home> homes_of_slot(u32 offset) const;
  u32 word(ir::Row row) const { return thread_->warp.row(*frame_, row)[thread_->lane]; }

  const LoadedShadows* shadows_;
  const machine::Thread* thread_;
  const machine::Frame* frame_;
  u32 instruction_;
  const ShadowedCode* code_;
  bool is_innermost_ = false;
};

}  // namespace margay::gdb::shadow
