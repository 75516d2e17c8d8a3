#include "machine/ranking.h"

#include <algorithm>
#include <numeric>
#include <ranges>

#include "ir/flow.h"

namespace margay::machine {
namespace {

constexpr u32 kNone = ~0U;

// A depth-first search of the control flow graph.
struct Search {
  explicit Search(const ir::Body& body)
      : predecessors(body.instructions.size()),
        entered(body.instructions.size(), kNone),
        left(body.instructions.size()) {
    // Code that no jump reaches, such as a subroutine, gets a tree of its own.
    for (u32 root = 0; root < body.instructions.size(); ++root) {
      if (entered[root] == kNone) search_from(body, root);
    }
  }

  bool is_ancestor(u32 ancestor, u32 node) const {
    return entered[ancestor] <= entered[node] && left[node] <= left[ancestor];
  }

  std::vector<std::vector<u32>> predecessors;
  std::vector<u32> entered;
  std::vector<u32> left;
  std::vector<u32> postorder;

 private:
  // Jumps are followed before the fall-through, so that ties come out in source order.
  static u32 successor(const ir::Body& body, u32 node, u32 nth) {
    const std::span<const u32> targets = ir::jump_targets(body.instructions[node]);
    if (nth < targets.size()) return targets[targets.size() - 1 - nth];
    return nth == targets.size() && ir::falls_through(body.instructions[node]) ? node + 1 : kNone;
  }

  void search_from(const ir::Body& body, u32 root) {
    std::vector<std::pair<u32, u32>> stack{{root, 0}};
    entered[root] = time_++;
    while (!stack.empty()) {
      const u32 node = stack.back().first;
      const u32 next = successor(body, node, stack.back().second++);
      if (next == kNone) {
        left[node] = time_++;
        postorder.push_back(node);
        stack.pop_back();
        continue;
      }
      predecessors[next].push_back(node);
      if (entered[next] == kNone) {
        entered[next] = time_++;
        stack.emplace_back(next, 0);
      }
    }
  }

  u32 time_ = 0;
};

// For each instruction, the head of the innermost loop around it other than its own.
std::vector<u32> find_enclosing_loops(const Search& search) {
  std::vector<u32> enclosing(search.postorder.size(), kNone);
  std::vector<u32> outermost(search.postorder.size());  // A union-find forest.
  std::iota(outermost.begin(), outermost.end(), 0);
  const auto find = [&](u32 node) {
    while (outermost[node] != node) node = outermost[node] = outermost[outermost[node]];
    return node;
  };

  std::vector<u32> pending;
  for (const u32 head : search.postorder) {
    pending = search.predecessors[head];
    while (!pending.empty()) {
      const u32 node = find(pending.back());
      pending.pop_back();
      if (node == head || !search.is_ancestor(head, node)) continue;
      enclosing[node] = outermost[node] = head;
      std::ranges::copy(search.predecessors[node], std::back_inserter(pending));
    }
  }
  return enclosing;
}

}  // namespace

Ranking::Ranking(const ir::Body& body)
    : ranks_(body.instructions.size()), latch_ranks_(body.instructions.size()) {
  const Search search(body);
  const std::vector<u32> enclosing = find_enclosing_loops(search);

  // Each instruction takes a rank for itself and one for its latch, with its loop's in between.
  std::vector<u32> widths(ranks_.size(), 2);
  for (const u32 node : search.postorder) {
    if (enclosing[node] != kNone) widths[enclosing[node]] += widths[node];
  }
  u32 next_outside = 0;
  std::vector<u32> next_inside(ranks_.size());
  for (const u32 node : std::views::reverse(search.postorder)) {
    u32& next = enclosing[node] == kNone ? next_outside : next_inside[enclosing[node]];
    ranks_[node] = next;
    next_inside[node] = next + 1;
    next += widths[node];
    latch_ranks_[node] = next - 1;
  }
}

}  // namespace margay::machine
