#include "gdb/shadow/virtual_frame.h"

#include <algorithm>
#include <cstring>

#include "debug/inspect.h"

namespace margay::gdb::shadow {
namespace {

// To gdb a predicate is an int.
u32 bytes_of(const ir::Register& known) {
  return known.type == ir::Type::Pred ? sizeof(u32) : ir::size_of(known.type);
}

}  // namespace

ShadowedCode::ShadowedCode(const machine::Code& code, u64 address, std::span<const Home> homes)
    : address(address), homes(homes) {
  for (const ir::Register& known : code.body().registers) {
    if (const auto name = parse_register_name(known.name)) registers.try_emplace(*name, &known);
  }
}

const ir::Register* ShadowedCode::find(RegisterName name) const {
  const auto found = registers.find(name);
  return found == registers.end() ? nullptr : found->second;
}

u64 VirtualFrame::local_memory() const {
  return generic_address(ir::Space::Local, frame_.local_base);
}

std::span<const Home> VirtualFrame::homes_of_slot(u32 offset) const {
  const auto slot_of = [](const Home& home) { return home.offset / kSlotBytes; };
  return std::ranges::equal_range(code_.homes, offset / kSlotBytes, {}, slot_of);
}

Cell VirtualFrame::read_slot(u32 offset) const {
  Cell slot;
  for (const Home& home : homes_of_slot(offset)) {
    if (!home.span.contains(instruction_)) continue;
    const Cell part = read_home(home);
    for (u32 byte = 0; byte < std::min(home.bytes, part.leading_bytes()); ++byte) {
      const u32 at = home.offset % kSlotBytes + byte;
      if (slot.known >> at & 1) continue;
      slot.value |= (part.from(byte).value & 0xff) << (8 * at);
      slot.known |= 1U << at;
    }
  }
  return slot.from(offset % kSlotBytes);
}

bool VirtualFrame::write_slot(u32 offset, std::span<const std::byte> bytes) const {
  if (read_slot(offset).leading_bytes() < bytes.size()) return false;
  bool written = true;
  for (const Home& home : homes_of_slot(offset)) {
    const u32 begin = std::max(offset, home.offset);
    const u32 end = std::min<u32>(offset + bytes.size(), home.offset + home.bytes);
    if (begin >= end || !home.span.contains(instruction_)) continue;
    written &= write_home(home, begin - home.offset, bytes.subspan(begin - offset, end - begin));
  }
  return written;
}

const ir::Register* VirtualFrame::register_holding(u32 offset, u32 bytes) const {
  for (const Home& home : homes_of_slot(offset)) {
    if (!home.span.contains(instruction_)) continue;
    const bool holds =
        home.offset == offset && home.bytes >= bytes && home.source_offset == 0 && !home.is_spilled;
    return holds ? code_.find(home.name) : nullptr;
  }
  return nullptr;
}

Cell VirtualFrame::read_home(const Home& home) const {
  const Cell held = read_register(home.name);
  if (!home.is_spilled) return held.from(home.source_offset);
  u64 value = 0;
  const size_t bytes =
      thread_.read(ir::Space::Local, static_cast<u32>(held.value) + home.source_offset,
                   std::as_writable_bytes(std::span(&value, 1)).first(home.bytes));
  return Cell::of(value, bytes);
}

bool VirtualFrame::write_home(const Home& home, u32 offset,
                              std::span<const std::byte> bytes) const {
  offset += home.source_offset;
  if (!home.is_spilled) return write_register(home.name, offset, bytes);
  const u32 base = read_register(home.name).value;
  return thread_.write(ir::Space::Local, base + offset, bytes) == bytes.size();
}

Cell VirtualFrame::read_register(RegisterName name) const {
  const ir::Register* known = code_.find(name);
  return known ? Cell::of(debug::read_register(thread_, frame_, *known), bytes_of(*known)) : Cell();
}

bool VirtualFrame::write_register(RegisterName name, u32 offset,
                                  std::span<const std::byte> bytes) const {
  Cell cell = read_register(name);
  if (offset + bytes.size() > cell.leading_bytes()) return false;
  std::memcpy(reinterpret_cast<std::byte*>(&cell.value) + offset, bytes.data(), bytes.size());
  debug::write_register(thread_, frame_, *code_.find(name), cell.value);
  return true;
}

const ir::Call* VirtualFrame::call_before() const {
  if (instruction_ == 0) return nullptr;
  const std::vector<ir::Op>& ops = frame_.code->body().instructions[instruction_ - 1].ops;
  return ops.empty() ? nullptr : std::get_if<ir::Call>(&ops.back());
}

std::optional<ir::FunctionId> VirtualFrame::finished_call() const {
  const ir::Call* call = call_before();
  if (!call) return std::nullopt;
  const auto* pointer = std::get_if<ir::Value>(&call->callee);
  if (!pointer) return std::get<ir::FunctionId>(call->callee);
  return frame_.code->program().function_at(u64{word(pointer->high)} << 32 | word(pointer->low));
}

Cell VirtualFrame::read_result(u32 offset) const {
  const ir::Call* call = call_before();
  const u32 index = offset / sizeof(u32);
  if (!call || index >= call->results.size()) return {};
  return Cell::of(word(call->results[index]), sizeof(u32)).from(offset % sizeof(u32));
}

}  // namespace margay::gdb::shadow
