#include "gdb/shadow/flow.h"

#include <algorithm>
#include <optional>
#include <tuple>

namespace margay::gdb::shadow {
namespace {

constexpr FlowGraph::Fact kUnvisited = FlowGraph::kNothing - 1;

// Where a thread can go from an instruction that ends a block.
std::optional<std::vector<u32>> destinations(const ir::Body& body, u32 index) {
  const ir::Instruction& instruction = body.instructions[index];
  if (instruction.ops.empty()) return std::nullopt;
  const ir::Op& last = instruction.ops.back();

  std::vector<u32> targets;
  if (const auto* jump = std::get_if<ir::Jump>(&last)) {
    targets = {jump->target};
  } else if (const auto* table = std::get_if<ir::JumpTable>(&last)) {
    targets = table->targets;
  } else if (!std::holds_alternative<ir::Return>(last) && !std::holds_alternative<ir::Exit>(last) &&
             !std::holds_alternative<ir::Trap>(last)) {
    return std::nullopt;
  }
  if (instruction.guard) targets.push_back(index + 1);
  return targets;
}

}  // namespace

std::span<const u32> within(std::span<const u32> instructions, Span span) {
  const auto first = std::ranges::lower_bound(instructions, span.begin);
  return {first, std::lower_bound(first, instructions.end(), span.end)};
}

FlowGraph::FlowGraph(const ir::Body& body) {
  const u32 size = body.instructions.size();
  std::vector<bool> leads(size + 1);
  for (u32 index = 0; index < size; ++index) {
    if (const auto targets = destinations(body, index)) {
      leads[index + 1] = true;
      for (const u32 target : *targets) leads[std::min(target, size)] = true;
    }
  }
  for (u32 index = 0; index < size; ++index) {
    if (index == 0 || leads[index]) blocks_.push_back({{index, index}});
    ++blocks_.back().span.end;
  }
  for (BasicBlock& block : blocks_) {
    const u32 next = block.span.end;
    for (const u32 target : destinations(body, next - 1).value_or(std::vector{next})) {
      if (target < size) block.successors.push_back(block_of(target));
    }
  }
  if (size > 0) link_predecessors();
}

void FlowGraph::link_predecessors() {
  std::vector<u32> reached{0};
  while (!reached.empty()) {
    const u32 block = reached.back();
    reached.pop_back();
    for (const u32 next : blocks_[block].successors) {
      if (next != 0 && blocks_[next].predecessors.empty()) reached.push_back(next);
      blocks_[next].predecessors.push_back(block);
    }
  }
}

u32 FlowGraph::block_of(u32 instruction) const {
  const auto ends_before = [&](const BasicBlock& block) { return block.span.end <= instruction; };
  return std::ranges::partition_point(blocks_, ends_before) - blocks_.begin();
}

bool FlowGraph::always_precedes(u32 earlier, u32 later) const {
  for (u32 block = earlier + 1; block <= later; ++block) {
    for (const u32 from : blocks_[block].predecessors) {
      if (from < earlier || from >= later) return false;
    }
  }
  return true;
}

// Only the region's blocks are looked at, so that the cost follows the size of a variable's scope
// and not that of its function. Paths that leave it and come back are taken to change nothing.
std::vector<FlowGraph::Fact> FlowGraph::facts_on_entry(Span blocks, Fact initial,
                                                       std::span<const Event> events) const {
  std::vector<Fact> entry(blocks.end - blocks.begin, kUnvisited);
  std::vector<Fact> last_event = entry;
  for (const Event& event : events) {
    last_event[block_of(event.instruction) - blocks.begin] = event.fact;
  }

  std::vector<u32> changed;
  const auto arrive = [&](u32 block, Fact fact) {
    Fact& known = entry[block - blocks.begin];
    if (known == fact || known == kNothing) return;
    known = known == kUnvisited ? fact : kNothing;
    changed.push_back(block);
  };
  arrive(blocks.begin, initial);
  for (u32 block = blocks.begin + 1; block < blocks.end; ++block) {
    const std::vector<u32>& from = blocks_[block].predecessors;
    const auto is_inside = [&](u32 other) { return blocks.contains(other); };
    if (!from.empty() && std::ranges::none_of(from, is_inside)) arrive(block, initial);
  }
  while (!changed.empty()) {
    const u32 at = changed.back() - blocks.begin;
    changed.pop_back();
    const Fact leaving = last_event[at] == kUnvisited ? entry[at] : last_event[at];
    for (const u32 next : blocks_[blocks.begin + at].successors) {
      if (blocks.contains(next)) arrive(next, leaving);
    }
  }
  std::ranges::replace(entry, kUnvisited, initial);
  return entry;
}

std::vector<FlowGraph::Stretch> FlowGraph::follow(Span region, Fact initial,
                                                  std::vector<Event> events) const {
  if (region.empty()) return {};
  std::erase_if(events, [&](const Event& event) { return !region.contains(event.instruction); });
  std::ranges::sort(events, {}, [](const Event& event) {
    return std::tuple(event.instruction, event.after, event.fact != kNothing);
  });
  const Span blocks{block_of(region.begin), block_of(region.end - 1) + 1};
  const std::vector<Fact> entry = facts_on_entry(blocks, initial, events);

  std::vector<Stretch> stretches;
  const auto add = [&](Span span, Fact fact) {
    if (span.empty() || fact == kNothing) return;
    Stretch* last = stretches.empty() ? nullptr : &stretches.back();
    if (last && last->fact == fact && last->span.end == span.begin) {
      last->span.end = span.end;
    } else {
      stretches.push_back({span, fact});
    }
  };
  auto event = events.begin();
  for (u32 block = blocks.begin; block < blocks.end; ++block) {
    Span rest = blocks_[block].span & region;
    Fact fact = entry[block - blocks.begin];
    for (; event != events.end() && event->instruction < rest.end; ++event) {
      const u32 from = event->instruction + (event->after ? 1 : 0);
      add({rest.begin, from}, fact);
      rest.begin = from;
      fact = event->fact;
    }
    add(rest, fact);
  }
  return stretches;
}

}  // namespace margay::gdb::shadow
