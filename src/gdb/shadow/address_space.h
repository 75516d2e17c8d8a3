#pragma once

#include <array>
#include <optional>
#include <span>
#include <vector>

#include "gdb/shadow/host_object.h"
#include "gdb/shadow/virtual_frame.h"
#include "machine/thread.h"

namespace margay::gdb::shadow {

// The x86 registers that stand for a device thread. All others read as zero.
struct HostRegisters {
  u64 rip = kIdlePc;
  u64 rsp = frame_address(0, 0);

  // Just after a call, its result, where `finish` looks for it.
  u64 rax = 0;
  u64 rdx = 0;
  u64 xmm0 = 0;
};

// The agent's side of the address map. For one thread at a time.
class AddressSpace {
 public:
  explicit AddressSpace(machine::Memory& memory) : memory_(memory) {}

  // Maps the program's shadow, writing it first if the cache lacks it, as for code made at run
  // time. gdb should load it if it has not yet. Adding a program again is quick. Throws.
  ShadowFile add(machine::Program& program) { return shadows_.add(program).shadow.file(); }
  void remove(const machine::Program& program) { shadows_.remove(program); }

  // ---- The rest is for programs that have been added. ----

  u64 address_of(machine::Pc pc) const;

  // The instruction at which a breakpoint on the function goes.
  u32 prologue_end(const machine::Code& code) const {
    return shadows_.of(code).record.prologue_end;
  }

  // The instruction that holds the address, in each program with that code: there are two if a
  // module is loaded twice. Lowers the function if need be.
  struct Instruction {
    machine::Code* code;
    u32 index;
  };
  std::vector<Instruction> instructions_at(u64 address) const;

  HostRegisters registers(const machine::Thread& focus) const;

  // Any virtual or device address, as the focus sees it. With no focus, only code and global
  // memory are there. Kernel parameters are read-only. Both return how many leading bytes were
  // accessible.
  size_t read(const machine::Thread* focus, u64 address, std::span<std::byte> bytes) const;
  size_t write(const machine::Thread* focus, u64 address, std::span<const std::byte> bytes) const;

  // Up to eight bytes at one address for each of some lanes that stand on the path of `any`,
  // zero-extended. Returns the lanes for which they were accessible.
  using LaneValues = std::array<u64, machine::kWarpSize>;
  machine::LaneMask read_lanes(const machine::Thread& any, machine::LaneMask lanes, u64 address,
                               u32 size, LaneValues& values) const;

 private:
  std::optional<VirtualFrame> frame_at(const machine::Thread* focus, u64 address) const;

  // The bytes from `address` up to the next multiple of sixteen, at most.
  Cell read_cell(const machine::Thread* focus, u64 address) const;
  std::optional<u64> variable_address(const machine::Thread* focus, u64 cell) const;
  std::byte* locate(const machine::Thread* focus, u64 address) const;

  machine::Memory& memory_;
  LoadedShadows shadows_;
};

}  // namespace margay::gdb::shadow
