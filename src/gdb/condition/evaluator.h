#pragma once

#include <array>
#include <vector>

#include "gdb/condition/bytecode.h"
#include "machine/lanes.h"

namespace margay::gdb::condition {

using Words = std::array<u64, machine::kWarpSize>;

// Lanes that stand at one instruction, as a condition sees them.
class Lanes {
 public:
  virtual ~Lanes() = default;

  virtual u64 frame_address() const = 0;

  // Both return the lanes that could read: from one address, or each from the one in its word.
  virtual machine::LaneMask load(machine::LaneMask lanes, u64 address, u32 size,
                                 Words& words) const = 0;
  virtual machine::LaneMask gather(machine::LaneMask lanes, u32 size, Words& words) const = 0;
};

// Runs a condition for a whole warp at once.
//
// gdb checks every stop against the condition again, so a doubt is settled by stopping: a lane
// qualifies if it reads bad memory, divides by zero or meets an operation that is unknown here.
class Evaluator {
 public:
  explicit Evaluator(std::string_view bytecode) : code_(decode(bytecode).value_or(Code{})) {}

  machine::LaneMask qualifying(const Lanes& source, machine::LaneMask lanes) const;

 private:
  // A stack entry. A uniform one has only its first word.
  struct Column {
    void spread();
    machine::LaneMask nonzero() const;

    Words words;
    bool is_uniform;
  };

  struct Stack {
    static constexpr u32 kLimit = 32;

    Column& top(u32 below = 0) { return columns[depth - 1 - below]; }
    void push(u64 value);
    template <class Function>
    void map(Function function);
    template <class Function>
    void combine(Function function);
    bool compute(Instruction instruction);

    std::array<Column, kLimit> columns;
    u32 depth = 0;
  };

  machine::LaneMask run(const Lanes& source, machine::LaneMask lanes, Stack& stack,
                        size_t next) const;

  Code code_;
};

}  // namespace margay::gdb::condition
