#include "debug/breakpoints.h"

#include <algorithm>

namespace margay::debug {

BreakpointId Breakpoints::add(Breakpoint breakpoint) {
  const BreakpointId id = next_id_++;
  for (auto& [code, bound] : bound_) place(bound, id, breakpoint.location);
  breakpoints_.emplace(id, std::move(breakpoint));
  return id;
}

bool Breakpoints::remove(BreakpointId id) {
  for (const machine::Pc pc : places(id)) {
    BoundCode& bound = bound_.at(pc.code);
    std::vector<BreakpointId>& ids = bound.marks.at(pc.instruction);
    std::erase(ids, id);
    if (!ids.empty()) continue;
    bound.marks.erase(pc.instruction);
    bound.code->mark(pc.instruction, false);
  }
  return breakpoints_.erase(id) != 0;
}

std::vector<machine::Pc> Breakpoints::places(BreakpointId id) const {
  std::vector<machine::Pc> places;
  for (const auto& [code, bound] : bound_) {
    for (const auto& [instruction, ids] : bound.marks) {
      if (std::ranges::find(ids, id) != ids.end()) places.push_back({code, instruction});
    }
  }
  std::ranges::sort(places, {},
                    [](machine::Pc pc) { return std::pair(pc.code->id(), pc.instruction); });
  return places;
}

const std::vector<BreakpointId>& Breakpoints::at(machine::Pc pc) const {
  static const std::vector<BreakpointId> none;
  const auto bound = bound_.find(pc.code);
  if (bound == bound_.end()) return none;
  const auto ids = bound->second.marks.find(pc.instruction);
  return ids == bound->second.marks.end() ? none : ids->second;
}

void Breakpoints::bind(const machine::Kernel& kernel) {
  for (machine::Code* code : kernel.functions) {
    BoundCode& bound = bound_[code];
    if (bound.launches++ > 0) continue;
    bound.code = code;
    for (const auto& [id, breakpoint] : breakpoints_) place(bound, id, breakpoint.location);
  }
}

// Nothing is kept between launches, since the module may be unloaded.
void Breakpoints::unbind(const machine::Kernel& kernel) {
  for (machine::Code* code : kernel.functions) {
    BoundCode& bound = bound_.at(code);
    if (--bound.launches > 0) continue;
    for (const auto& [instruction, ids] : bound.marks) code->mark(instruction, false);
    bound_.erase(code);
  }
}

void Breakpoints::place(BoundCode& bound, BreakpointId id, const Location& location) {
  for (const u32 instruction : location(*bound.code)) {
    if (instruction >= bound.code->body().instructions.size()) continue;
    bound.marks[instruction].push_back(id);
    bound.code->mark(instruction, true);
  }
}

}  // namespace margay::debug
