#pragma once

#include <vector>

#include "ir/body.h"

namespace margay::machine {

// The order in which a warp's divergent paths run.
//
// Instructions are ranked so that control only flows to higher ranks, and a loop's instructions
// all rank below whatever follows it. An edge back to a loop's head counts as leading to a latch
// that ranks just after the loop's body. If the lowest-ranked path always runs, lanes wait for each
// other at the first point where they can meet, and at the end of every iteration, which is where
// the compiler has hardware reconverge them.
class Ranking {
 public:
  explicit Ranking(const ir::Body& body);

  bool loops_back(u32 from, u32 to) const { return ranks_[to] <= ranks_[from]; }
  u32 rank_of_edge(u32 from, u32 to) const {
    return loops_back(from, to) ? latch_ranks_[to] : ranks_[to];
  }

 private:
  std::vector<u32> ranks_;
  std::vector<u32> latch_ranks_;
};

}  // namespace margay::machine
