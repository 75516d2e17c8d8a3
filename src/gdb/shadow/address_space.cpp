#include "gdb/shadow/address_space.h"

#include <algorithm>
#include <cstring>

#include "support/error.h"

namespace margay::gdb::shadow {
namespace {

u32 offset_in_frame(u64 address) { return address % kFrameBytes; }

Cell read_builtin(const machine::Thread* focus, u64 offset) {
  if (!focus || offset >= sizeof(Builtins)) return {};
  const machine::Launch& launch = focus->grid.launch();
  const auto words = std::bit_cast<std::array<u32, sizeof(Builtins) / sizeof(u32)>>(
      Builtins{focus->position(), focus->block.position, launch.block, launch.grid});
  return Cell::of(words[offset / sizeof(u32)], sizeof(u32)).from(offset % sizeof(u32));
}

// For values that need one row or two, as they stand.
void copy_lanes(const machine::Row& low, const machine::Row* high, u32 size,
                AddressSpace::LaneValues& values) {
  const u64 mask = ~u64{0} >> (64 - 8 * size);
  for (u32 lane = 0; lane < machine::kWarpSize; ++lane) {
    values[lane] = (low[lane] | (high ? u64{(*high)[lane]} << 32 : 0)) & mask;
  }
}

}  // namespace

u64 AddressSpace::address_of(machine::Pc pc) const {
  return shadows_.of(*pc.code).address_of(pc.instruction);
}

std::vector<AddressSpace::Instruction> AddressSpace::instructions_at(u64 address) const {
  std::vector<Instruction> found;
  const u32 offset = address;
  for (const auto& loaded : shadows_.entries()) {
    if (!is_code(address) || loaded->shadow.file().module != module_of(address)) continue;
    const std::span<const FunctionRecord> functions = loaded->shadow.functions();
    const auto after = std::ranges::upper_bound(functions, offset, {}, &FunctionRecord::offset);
    if (after == functions.begin()) continue;
    const ir::FunctionId id = after - functions.begin() - 1;
    const u32 index = (offset - functions[id].offset) / kInstructionBytes;
    if (index < functions[id].instructions) found.push_back({&loaded->program.code(id), index});
  }
  return found;
}

std::optional<VirtualFrame> AddressSpace::frame_at(const machine::Thread* focus,
                                                   u64 address) const {
  return focus ? VirtualFrame::at_depth(shadows_, *focus, depth_of(address)) : std::nullopt;
}

HostRegisters AddressSpace::registers(const machine::Thread& focus) const {
  const std::optional<VirtualFrame> frame = VirtualFrame::innermost(shadows_, focus);
  if (!frame) return {};
  const u32 depth = frame->frame().depth;
  if (depth > kMaxDepth) throw Error("gdb cannot be shown more than {} nested calls", kMaxDepth);
  const u64 thread = focus.block.index * focus.grid.launch().block.volume() + focus.index();
  HostRegisters registers{frame->pc(), frame_address(thread, depth)};

  if (const FunctionRecord* callee = frame->finished_call()) {
    std::array<u64, 2> result{};
    read(&focus, registers.rsp + kResultOffset, std::as_writable_bytes(std::span(result)));
    registers.rax = callee->returns_class ? registers.rsp + kResultOffset : result[0];
    registers.rdx = result[1];
    registers.xmm0 = result[0];
  }
  return registers;
}

std::optional<u64> AddressSpace::variable_address(const machine::Thread* focus, u64 cell) const {
  const ir::VariableId id = static_cast<u32>(cell) / sizeof(u64);
  const machine::Kernel* kernel = focus ? focus->grid.launch().kernel : nullptr;
  std::optional<u64> address;
  for (const auto& loaded : shadows_.entries()) {
    const machine::Program& program = loaded->program;
    if (loaded->shadow.file().module != module_of(cell)) continue;
    if (id >= program.module().variables.size()) break;

    if (const machine::Allocation* variable = program.variable(id)) address = variable->address;
    if (!kernel || &kernel->code->program() != &program) continue;
    if (std::ranges::count(kernel->shared_variables, id) > 0) {
      address = generic_address(ir::Space::Shared, kernel->addresses[id]);
    }
    break;  // Of two copies of a module, the focus is in this one.
  }
  return address;
}

Cell AddressSpace::read_cell(const machine::Thread* focus, u64 address) const {
  switch (region_of(address)) {
    case Region::Memory: {
      const std::byte* byte = locate(focus, address);
      return byte ? Cell::of(static_cast<u8>(*byte), 1) : Cell();
    }
    case Region::Builtins: return read_builtin(focus, address - start_of(Region::Builtins));
    case Region::VariableCells: {
      const std::optional<u64> pointer = variable_address(focus, address);
      return pointer ? Cell::of(*pointer, sizeof(u64)).from(address % sizeof(u64)) : Cell();
    }
    case Region::Frames: {
      const std::optional<VirtualFrame> frame = frame_at(focus, address);
      return frame ? frame->read(offset_in_frame(address)) : Cell();
    }
    case Region::Registers: {
      const std::optional<VirtualFrame> frame = frame_at(focus, address);
      if (!frame) return {};
      return frame->read_register(register_at(address)).from(address % kRegisterCellBytes);
    }
    case Region::Code: return Cell::of(kCodeByte, 1);
    case Region::NoRegisters: break;
  }
  return {};
}

std::byte* AddressSpace::locate(const machine::Thread* focus, u64 address) const {
  if (ir::space_of(address) != ir::Space::Global) {
    const bool is_live = focus && focus->warp.path_of(focus->lane);
    return is_live ? focus->locate(ir::Space::Generic, address) : nullptr;
  }
  const machine::Allocation* allocation = memory_.find(address);
  return allocation ? allocation->bytes + (address - allocation->address) : nullptr;
}

size_t AddressSpace::read(const machine::Thread* focus, u64 address,
                          std::span<std::byte> bytes) const {
  size_t done = 0;
  while (done < bytes.size()) {
    const Cell cell = read_cell(focus, address + done);
    const size_t count = std::min<size_t>(cell.leading_bytes(), bytes.size() - done);
    if (count == 0) break;
    std::memcpy(&bytes[done], &cell.value, count);
    done += count;
  }
  return done;
}

size_t AddressSpace::write(const machine::Thread* focus, u64 address,
                           std::span<const std::byte> bytes) const {
  if (is_in_register(address)) {
    const std::optional<VirtualFrame> frame = frame_at(focus, address);
    const bool written =
        frame &&
        (region_of(address) == Region::Frames
             ? frame->write(offset_in_frame(address), bytes)
             : frame->write_register(register_at(address), address % kRegisterCellBytes, bytes));
    return written ? bytes.size() : 0;
  }
  // A write would reach the threads that have yet to load the parameter, and miss the focus.
  if (region_of(address) != Region::Memory || ir::space_of(address) == ir::Space::Parameter) {
    return 0;
  }
  for (size_t done = 0; done < bytes.size(); ++done) {
    std::byte* byte = locate(focus, address + done);
    if (!byte) return done;
    *byte = bytes[done];
  }
  return bytes.size();
}

machine::LaneMask AddressSpace::read_lanes(const machine::Thread& any, machine::LaneMask lanes,
                                           u64 address, u32 size, LaneValues& values) const {
  const u64 thread_axis = address - start_of(Region::Builtins);
  if (thread_axis < sizeof(Dim3) && thread_axis % sizeof(u32) == 0 && size <= sizeof(u32)) {
    copy_lanes(any.grid.thread_index(any.warp.index, thread_axis / sizeof(u32)), nullptr, size,
               values);
    return lanes;
  }
  bool differs_by_lane = is_in_register(address) || thread_axis < sizeof(Dim3) ||
                         ir::space_of(address) == ir::Space::Local;
  if (region_of(address) == Region::Frames) {
    const std::optional<VirtualFrame> frame = frame_at(&any, address);
    if (!frame) return 0;
    differs_by_lane = !frame->is_uniform(offset_in_frame(address));
    const ir::Register* holder = frame->register_holding(offset_in_frame(address), size);
    if (holder && holder->type != ir::Type::Pred) {
      const auto row = [&](u32 word) { return &any.warp.row(frame->frame(), holder->rows[word]); };
      copy_lanes(*row(0), size > sizeof(u32) ? row(1) : nullptr, size, values);
      return lanes;
    }
  }

  const auto read_lane = [&](u32 lane) {
    const machine::Thread thread{any.grid, any.block, any.warp, lane};
    values[lane] = 0;
    return read(&thread, address,
                std::as_writable_bytes(std::span(&values[lane], 1)).first(size)) == size;
  };
  if (!differs_by_lane) {
    if (!read_lane(any.lane)) return 0;
    values.fill(u64{values[any.lane]});
    return lanes;
  }
  for (const u32 lane : machine::EachLane(lanes)) {
    if (!read_lane(lane)) lanes &= ~machine::lane_bit(lane);
  }
  return lanes;
}

}  // namespace margay::gdb::shadow
