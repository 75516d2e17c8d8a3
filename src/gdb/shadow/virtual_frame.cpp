#include "gdb/shadow/virtual_frame.h"

#include <algorithm>
#include <cstring>

#include "debug/inspect.h"
#include "machine/registers.h"

namespace margay::gdb::shadow {
namespace {

// To gdb a predicate is an int.
u32 bytes_of(const ir::Register& known) {
  return known.type == ir::Type::Pred ? sizeof(u32) : ir::size_of(known.type);
}

}  // namespace

VirtualFrame::VirtualFrame(const LoadedShadows& shadows, const machine::Thread& thread, u32 frame,
                           u32 instruction)
    : shadows_(&shadows),
      thread_(&thread),
      frame_(&thread.warp.frames[frame]),
      instruction_(instruction),
      code_(&shadows.of(*frame_->code)) {}

std::optional<VirtualFrame> VirtualFrame::innermost(const LoadedShadows& shadows,
                                                    const machine::Thread& thread) {
  const machine::Path* path = thread.warp.path_of(thread.lane);
  if (!path) return std::nullopt;
  VirtualFrame frame(shadows, thread, path->frame, path->instruction);
  frame.is_innermost_ = true;
  return frame;
}

std::optional<VirtualFrame> VirtualFrame::at_depth(const LoadedShadows& shadows,
                                                   const machine::Thread& thread, u32 depth) {
  std::optional<VirtualFrame> frame = innermost(shadows, thread);
  if (!frame || frame->frame_->depth < depth) return std::nullopt;
  while (frame->frame_->depth > depth) frame = frame->caller();
  return frame;
}

// ---- Registers ----

const Save* VirtualFrame::save_of(RegisterName name) const {
  const auto found = std::ranges::find_if(code_->saves, [&](const Save& save) {
    return save.name == name && save.span.contains(instruction_);
  });
  return found == code_->saves.end() ? nullptr : &*found;
}

// In PTX each call has its own registers. In SASS a caller's must be traced through its callees.
VirtualFrame::Place VirtualFrame::place_of(RegisterName name) const {
  Place place{.live = code_->find(name)};
  if (is_innermost_ || !is_sass()) return place;

  VirtualFrame callee = *innermost(*shadows_, *thread_);
  u32 stack_pointer = callee.read_register(kStackPointer).value;
  for (; callee.frame_ != frame_; callee = callee.caller()) {
    const Save* frame_size = callee.save_of(kStackPointer);
    if (!frame_size) return {};
    if (const Save* save = callee.save_of(name)) {
      place = {.local_address = stack_pointer + save->offset};
    } else if (!callee.code_->record.preserves(name)) {
      place = {};
    }
    stack_pointer += frame_size->offset;
  }
  return name == kStackPointer ? Place{.value = stack_pointer} : place;
}

Cell VirtualFrame::read_register(RegisterName name) const {
  const Place place = place_of(name);
  if (place.live) {
    return Cell::of(machine::read_register(*thread_, *frame_, *place.live), bytes_of(*place.live));
  }
  if (place.local_address) return read_local(*place.local_address);
  return place.value ? Cell::of(*place.value, sizeof(u32)) : Cell();
}

bool VirtualFrame::write_register(RegisterName name, u32 offset,
                                  std::span<const std::byte> bytes) const {
  Cell cell = read_register(name);
  if (offset + bytes.size() > cell.leading_bytes()) return false;
  const Place place = place_of(name);
  if (!place.live) return place.local_address && write_local(*place.local_address + offset, bytes);
  std::memcpy(reinterpret_cast<std::byte*>(&cell.value) + offset, bytes.data(), bytes.size());
  machine::write_register(*thread_, *frame_, *place.live, cell.value);
  return true;
}

Cell VirtualFrame::read_local(u32 address) const {
  u32 value = 0;
  const size_t bytes =
      thread_->read(ir::Space::Local, address, std::as_writable_bytes(std::span(&value, 1)));
  return Cell::of(value, bytes);
}

bool VirtualFrame::write_local(u32 address, std::span<const std::byte> bytes) const {
  return thread_->write(ir::Space::Local, address, bytes) == bytes.size();
}

// ---- The frame's bytes ----

Cell VirtualFrame::read(u32 offset) const {
  if (offset >= kSlotsOffset) return read_slot(offset);
  return offset >= kResultOffset ? read_result(offset - kResultOffset) : read_header(offset);
}

Cell VirtualFrame::read_header(u32 offset) const {
  const u32 field = offset - offset % sizeof(u64);
  u64 value = 0;
  if (field == offsetof(FrameHeader, local_memory)) {
    const u32 base = is_sass() ? read_register(kStackPointer).value : frame_->local_base;
    value = generic_address(ir::Space::Local, base);
    // Zero keeps the header readable as a whole, and points nowhere.
    if (is_sass() && read_register(kStackPointer).known == 0) value = 0;
  } else if (field == offsetof(FrameHeader, return_address) && frame_->depth > 0) {
    value = caller().pc() + kInstructionBytes;
  }
  return Cell::of(value, sizeof(u64)).from(offset - field);
}

// ---- Slots ----

std::span<const Home> VirtualFrame::homes_of_slot(u32 offset) const {
  const auto slot_of = [](const Home& home) { return home.offset / kSlotBytes; };
  return std::ranges::equal_range(code_->homes, offset / kSlotBytes, {}, slot_of);
}

Cell VirtualFrame::read_home(const Home& home) const {
  const Cell held = read_register(home.name);
  if (!home.is_spilled) return held.from(home.source_offset);
  return held.known ? read_local(held.value + home.source_offset) : Cell();
}

bool VirtualFrame::write_home(const Home& home, u32 offset,
                              std::span<const std::byte> bytes) const {
  offset += home.source_offset;
  return home.is_spilled ? write_local(read_register(home.name).value + offset, bytes)
                         : write_register(home.name, offset, bytes);
}

Cell VirtualFrame::read_slot(u32 offset) const {
  Cell slot;
  for (const Home& home : homes_of_slot(offset)) {
    if (!home.span.contains(instruction_)) continue;
    const Cell part = read_home(home);
    for (u32 byte = 0; byte < std::min(home.bytes, part.leading_bytes()); ++byte) {
      const u32 at = home.offset % kSlotBytes + byte;
      if (slot.known >> at & 1) continue;
      slot.value |= u128{part.at(byte)} << (8 * at);
      slot.known |= 1U << at;
    }
  }
  return slot.from(offset % kSlotBytes);
}

bool VirtualFrame::write(u32 offset, std::span<const std::byte> bytes) const {
  const Cell before = read_slot(offset);
  if (before.leading_bytes() < bytes.size()) return false;
  bool written = true;
  for (const Home& home : homes_of_slot(offset)) {
    const u32 begin = std::max(offset, home.offset);
    const u32 end = std::min<u32>(offset + bytes.size(), home.offset + home.bytes);
    if (begin >= end || !home.span.contains(instruction_)) continue;

    // A home that disagrees is claimed too early or too long, and holds something else.
    const Cell held = read_home(home).from(begin - home.offset);
    const u128 mask = (u128{1} << 8 * (end - begin)) - 1;
    if (held.known == 0 || ((held.value ^ before.from(begin - offset).value) & mask) != 0) continue;
    written &= write_home(home, begin - home.offset, bytes.subspan(begin - offset, end - begin));
  }
  return written;
}

const ir::Register* VirtualFrame::register_holding(u32 offset, u32 bytes) const {
  for (const Home& home : homes_of_slot(offset)) {
    if (!home.span.contains(instruction_)) continue;
    const bool holds =
        home.offset == offset && home.bytes >= bytes && home.source_offset == 0 && !home.is_spilled;
    return holds && is_innermost_ ? code_->find(home.name) : nullptr;
  }
  return nullptr;
}

// ---- Results ----

const ir::Call* VirtualFrame::call_before() const {
  if (instruction_ == 0) return nullptr;
  const std::vector<ir::Op>& ops = frame_->code->body().instructions[instruction_ - 1].ops;
  return ops.empty() ? nullptr : std::get_if<ir::Call>(&ops.back());
}

const FunctionRecord* VirtualFrame::finished_call() const {
  const ir::Call* call = call_before();
  if (!call) return nullptr;
  const machine::Program& program = frame_->code->program();
  const auto* pointer = std::get_if<ir::Value>(&call->callee);
  const std::optional<ir::FunctionId> callee =
      pointer ? program.function_at(u64{word(pointer->high)} << 32 | word(pointer->low))
              : std::get<ir::FunctionId>(call->callee);
  return callee ? &shadows_->of(program).shadow.functions()[*callee] : nullptr;
}

Cell VirtualFrame::read_result(u32 offset) const {
  const ir::Call* call = call_before();
  const u32 index = offset / sizeof(u32);
  Cell result;
  if (call && is_sass() && offset < kMostResultBytes) {
    result = read_register(*register_named("R", kFirstResultRegister + index));
  } else if (call && !is_sass() && index < call->results.size()) {
    result = Cell::of(word(call->results[index]), sizeof(u32));
  }
  return result.from(offset % sizeof(u32));
}

}  // namespace margay::gdb::shadow
