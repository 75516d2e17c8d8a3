#pragma once

#include "machine/fault.h"
#include "machine/grid.h"
#include "machine/interpreter/step.h"
#include "machine/interpreter/words.h"

namespace margay::machine {

// The path that a worker is running, as handlers see it.
//
// While a path runs, its pc is the step pointer and its instructions are not yet counted. Both
// are settled whenever control is transferred, which is also the only place where paths switch.
class Context {
 public:
  explicit Context(Grid& grid) : grid(grid), launch(grid.launch()), memory(grid.machine().memory) {}

  // Runs a ready path until it leaves. False if the monitor stopped it. Throws Fault.
  bool run(Block& block, Warp& warp, const Path& path);

  const Row& input(Step::Slot slot) const {
    return *reinterpret_cast<const Row*>(banks_[slot & 1] + slot);
  }
  Row& result(Step::Slot slot) const { return *reinterpret_cast<Row*>(registers_ + slot); }
  [[gnu::always_inline]] void write(Step::Slot slot, Words words) const {
    assign(result(slot), words, lanes);
  }

  const Row& input(ir::Row name) const { return warp->row(frame(), name); }
  Row& result(ir::Row name) const { return warp->register_row(frame(), name); }
  u64 input(ir::Value value, u32 lane) const {
    return u64{input(value.high)[lane]} << 32 | input(value.low)[lane];
  }

  Path& path() const { return warp->paths[path_]; }
  Frame& frame() const { return *frame_; }
  const Code& code() const { return *code_; }
  u64 clock(const Step& step) const {
    return block->clock + executed_ + (step.instruction - straight_from_);
  }

  // Finishes the step's instruction and goes to another of the same function.
  const Step* go_to(const Step& step, u32 target) {
    executed_ += step.instruction + 1 - straight_from_;
    straight_from_ = target;
    const bool goes_on = executed_ < budget_ &&
                         (rival_rank_ == kNoRival ||
                          code_->ranking().rank_of_edge(step.instruction, target) < rival_rank_);
    return goes_on ? code_->entry(target) : leave_for(step, target);
  }
  const Step* go_on(const Step& step) { return go_to(step, step.instruction + 1); }

  // Finishes the step's instruction and returns the path, which is no longer in the warp. The
  // caller must place its lanes.
  Path take_path(const Step& step);

  // Places some of the lanes of a taken path at another instruction of the same function.
  void send(const Path& from, LaneMask some, u32 target) const;

  // Finishes the step's instruction but leaves the path standing at it.
  void wait(const Step& step, Path::State state);

  // Lanes that a guard keeps out of a control operation go on by themselves.
  void leave_behind(const Step& step, LaneMask skipping);

  void note_reading(const Step& step, u64 address, u64 value);
  void yield_soon(const Step& step);

  Site site(const Step& step) const;
  [[noreturn]] void raise(const Step& step, LaneMask failed, Fault fault);

  Grid& grid;
  const Launch& launch;
  Memory& memory;
  Block* block = nullptr;
  Warp* warp = nullptr;
  LaneMask lanes = 0;  // Those of the path, less any that a guard has turned off.
  Counts counts;
  bool observes_accesses = false;
  bool observes_instructions = false;

 private:
  static constexpr u32 kNoRival = ~0U;

  bool run_watched(const Step* step);
  bool stops_before(const Step& step, Monitor& monitor);
  const Step* run_observed(const Step& first);
  const Step* leave_for(const Step& step, u32 target);
  void settle(u32 end);

  std::array<const std::byte*, 2> banks_{};  // Less the bank's bit, which slots carry.
  std::byte* registers_ = nullptr;
  Frame* frame_ = nullptr;
  const Code* code_ = nullptr;
  size_t path_ = 0;
  u32 rival_rank_ = kNoRival;  // The lowest among the other paths that are ready in this frame.
  u32 straight_from_ = 0;      // The first instruction not yet counted in executed_.
  s64 executed_ = 0;
  s64 budget_ = 0;
};

}  // namespace margay::machine
