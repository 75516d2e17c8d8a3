#pragma once

#include <span>
#include <vector>

#include "ir/body.h"

namespace margay::gdb::shadow {

// A run of a function's instructions.
struct Span {
  u32 begin = 0;
  u32 end = 0;

  bool empty() const { return begin >= end; }
  bool contains(u32 instruction) const { return begin <= instruction && instruction < end; }
  Span operator&(Span other) const {
    return {std::max(begin, other.begin), std::min(end, other.end)};
  }
};

// The part of a sorted list of instructions that lies in a span.
std::span<const u32> within(std::span<const u32> instructions, Span span);

// A function's basic blocks, for following a fact along the paths that threads can take.
class FlowGraph {
 public:
  // The caller's to number. Where paths that disagree meet, the fact is kNothing.
  using Fact = u32;
  static constexpr Fact kNothing = ~Fact{0};

  // Holds from just before the instruction, or from just after it.
  struct Event {
    u32 instruction;
    bool after;
    Fact fact;
  };
  struct Stretch {
    Span span;
    Fact fact;
  };

  struct BasicBlock {
    Span span;
    std::vector<u32> successors;    // These two index blocks().
    std::vector<u32> predecessors;  // Only those that a thread can reach.
  };

  FlowGraph() = default;
  explicit FlowGraph(const ir::Body& body);

  const std::vector<BasicBlock>& blocks() const { return blocks_; }
  u32 block_of(u32 instruction) const;

  // Whether a thread must pass the earlier block each time that it comes to the later one. Judged
  // by the order of the blocks, so it may say no where the answer is yes.
  bool always_precedes(u32 earlier, u32 later) const;

  // What holds when a thread stands at each instruction of the region, in order and with kNothing
  // left out. Threads enter the region with `initial`. At one point, any fact outweighs kNothing.
  std::vector<Stretch> follow(Span region, Fact initial, std::vector<Event> events) const;

 private:
  void link_predecessors();
  std::vector<Fact> facts_on_entry(Span blocks, Fact initial, std::span<const Event> events) const;

  std::vector<BasicBlock> blocks_;
};

}  // namespace margay::gdb::shadow
