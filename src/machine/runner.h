#pragma once

#include <memory>
#include <vector>

#include "machine/interpreter/context.h"

namespace margay::machine {

// One worker's share of a grid: its resident blocks, and the order in which their warps run.
//
// Warps take turns. A turn ends when the warp has to wait, when all its paths are polling, or
// after a fixed number of instructions, so nothing here depends on the host's timing. A runner
// stays with one block until that finishes or can only poll, and starts another only when it has
// none left. When every runner can only poll, the grid has them start more: what the blocks wait
// for may be a block that has not begun.
class alignas(kCacheLine) Runner {
 public:
  explicit Runner(Grid& grid) : grid_(grid), context_(grid) {}

  // Returns Paused when the grid asks, or at the first turn past the budget.
  Progress advance(u64 budget);

  Block& start(u64 index);
  bool start_next();
  void take_blocks_of(Runner& other);

  const std::vector<std::unique_ptr<Block>>& blocks() const { return blocks_; }
  const Counts& counts() const { return context_.counts; }
  u64 finished_blocks() const { return finished_blocks_; }
  bool holds_back(u64 ordinal) const { return ordinal >= next_claimed_ && ordinal < claimed_end_; }
  u64 longest_block() const { return longest_block_; }

 private:
  enum class Turn : u8 { Worked, Idled, Stopped };

  void claim_blocks();
  Turn take_next_turn();
  Turn take_turn(Block& block, Warp& warp);
  static void end_long_turn(Warp& warp);
  bool run_preferred(Turn& turn);
  const Warp* waiting_preferred_in(const Block& block) const;
  static void check_for_deadlock(const Block& block);
  void retire_finished(size_t block);
  void set_stalled(bool stalled);

  Grid& grid_;
  Context context_;
  std::vector<std::unique_ptr<Block>> blocks_;
  std::unique_ptr<Block> spare_;  // Its storage is reused.
  size_t current_ = 0;
  u64 current_since_ = 0;  // These two are values of counts().warp_instructions.
  u64 worked_at_ = 0;
  size_t idle_blocks_ = 0;
  bool preferred_gives_way_ = false;
  bool stalled_ = false;
  u64 next_claimed_ = 0;  // Blocks that are this runner's to start, by their place in the order.
  u64 claimed_end_ = 0;
  u64 finished_blocks_ = 0;
  u64 longest_block_ = 0;
};

}  // namespace margay::machine
