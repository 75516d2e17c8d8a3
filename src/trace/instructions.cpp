#include "trace/instructions.h"

#include "ir/rows.h"
#include "machine/registers.h"

namespace margay::trace {
namespace {

using machine::LaneMask;
using machine::Site;

LaneMask waiting_lanes(const machine::Warp& warp) {
  LaneMask lanes = 0;
  for (const machine::Path& path : warp.paths) {
    if (path.state != machine::Path::State::Ready) lanes |= path.lanes;
  }
  return lanes;
}

}  // namespace

bool InstructionTracer::is_chosen(const Site& site) const {
  return options_.block.value_or(site.block.position) == site.block.position &&
         options_.warps.contains(site.warp.index);
}

void InstructionTracer::after_access(const Site& site, const machine::Access& access) {
  if (is_chosen(site)) accesses_.push_back(access);
}

void InstructionTracer::executed(const Site& site, LaneMask lanes) {
  const bool waits = (lanes & waiting_lanes(site.warp)) != 0;
  if (is_chosen(site)) waits ? waiting_.push_back({site, lanes}) : report(site, lanes);
  report_those_released(site.block);
}

void InstructionTracer::report_those_released(const machine::Block& block) {
  for (auto& [site, lanes] : waiting_) {
    if (&site.block != &block) continue;
    const LaneMask released = lanes & ~waiting_lanes(site.warp);
    if (released != 0) report(site, released);
    lanes &= ~released;
  }
  std::erase_if(waiting_, [](const Waiting& waiting) { return waiting.lanes == 0; });
}

void InstructionTracer::report(const Site& site, LaneMask lanes) {
  writes_.clear();
  if (lanes != 0) collect_writes(site, lanes);
  report_({site.grid.launch().id, site.block.position, site.warp.index, site.pc(), site.lanes,
           lanes, writes_, accesses_});
  accesses_.clear();
}

void InstructionTracer::collect_writes(const Site& site, LaneMask lanes) {
  const std::vector<const ir::Register*>& owners = owners_of_rows(site.pc().code->body());
  const auto collect = [&](ir::Row row) {
    const ir::Register* name = owners[row.index];
    if (!name || std::ranges::count(writes_, name, &Executed::Write::name) != 0) return;
    Executed::Write& write = writes_.emplace_back(Executed::Write{name});
    for (const u32 lane : machine::EachLane(lanes)) {
      write.values[lane] = machine::read_register({site.grid, site.block, site.warp, lane},
                                                  site.warp.frames[site.frame], *name);
    }
  };
  for (const ir::Op& op : site.pc()->ops) {
    // A call's results have yet to be computed; the callee's instructions will show them.
    if (!std::holds_alternative<ir::Call>(op)) {
      std::ranges::for_each(ir::rows_used(op).written, collect);
    }
  }
}

const std::vector<const ir::Register*>& InstructionTracer::owners_of_rows(const ir::Body& body) {
  const auto [entry, is_new] = owners_.try_emplace(&body, body.rows);
  if (is_new) {
    for (const ir::Register& name : body.registers) {
      for (const ir::Row row : name.rows) {
        if (row.bank == ir::Row::Bank::Registers) entry->second[row.index] = &name;
      }
    }
  }
  return entry->second;
}

}  // namespace margay::trace
