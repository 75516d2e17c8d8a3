#include "checks/deadlock.h"

#include <algorithm>
#include <bit>
#include <map>

#include "checks/places.h"

namespace margay::checks {
namespace {

using machine::Path;

constexpr size_t kMostRows = 12;

// Threads that do the same thing at the same place.
struct Row {
  machine::Thread first;
  const Path* path;
  u64 threads = 0;
};

std::string activity_of(const Row& row) {
  const machine::Pc pc = row.first.warp.pc_of(*row.path);
  switch (row.path->state) {
    case Path::State::Ready: return "polling memory that nothing will change";
    case Path::State::AtCollective:
      return fmt::format("waiting at `{}` for other lanes of the warp", pc->text);
    case Path::State::AtBarrier: break;
  }
  const u32 expected = row.first.block.barriers[row.path->barrier].expected;
  return fmt::format("waiting at barrier {} for {}", row.path->barrier,
                     expected ? count_of(expected, "thread") : "the whole block");
}

// Those that poll stand anywhere in their loop, so a place is a source line where there are any.
auto place_of(const machine::Warp& warp, const Path& path) {
  const machine::Pc pc = warp.pc_of(path);
  const auto& locations = pc.code->body().locations;
  const ir::SourceLocation* location = pc->location ? &locations[*pc->location] : nullptr;
  for (size_t i = 0; location && location->inlined_at && i < locations.size(); ++i) {
    location = &locations[*location->inlined_at];
  }
  const bool polls = path.state == Path::State::Ready;
  return std::tuple(path.state, pc.code->id(),
                    polls ? (location ? location->line : 0) : pc.instruction);
}

std::vector<Row> tabulate(machine::Grid& grid, const std::vector<machine::Block*>& blocks) {
  std::map<std::tuple<Path::State, u32, u32>, Row> by_place;
  for (machine::Block* block : blocks) {
    for (machine::Warp& warp : block->warps) {
      for (const Path& path : warp.paths) {
        const Row row{{grid, *block, warp, machine::first_lane(path.lanes)}, &path};
        by_place.try_emplace(place_of(warp, path), row).first->second.threads +=
            std::popcount(path.lanes);
      }
    }
  }
  std::vector<Row> rows;
  rows.reserve(by_place.size());
  for (const auto& [place, row] : by_place) rows.push_back(row);
  return rows;
}

}  // namespace

report::Finding explain_deadlock(device::Launch& launch) {
  machine::Grid& grid = *launch.grid;
  std::vector<machine::Block*> blocks =
      grid.fault() ? std::vector{grid.resident_block(grid.fault()->block)} : grid.resident_blocks();
  std::ranges::sort(blocks, {}, &machine::Block::index);
  const std::vector<Row> rows = tabulate(grid, blocks);

  report::Finding finding = finding_at(report::Kind::Deadlock, "", rows.front().first, launch);
  finding.frames.clear();
  finding.message =
      grid.fault()
          ? fmt::format("the threads of block {} of {} all wait for each other",
                        report::to_text(blocks[0]->position), launch.function.name)
          : fmt::format("{} can never finish, and the host only waits", launch.function.name);

  for (const Row& row : std::span(rows).first(std::min(rows.size(), kMostRows))) {
    const std::string others = row.threads > 1 ? " and " + count_of(row.threads - 1, "other") : "";
    finding.notes.push_back({fmt::format("{}{}, {}", name_of(row.first), others, activity_of(row)),
                             frames_of(row.first)});
  }
  if (rows.size() > kMostRows) {
    finding.notes.push_back({"and others, at " + count_of(rows.size() - kMostRows, "more place")});
  }
  if (!grid.fault() && !grid.has_started(grid.launch().grid.volume() - 1)) {
    finding.notes.push_back({fmt::format(
        "other blocks cannot start: the device holds only {} at once", blocks.size())});
  }
  finding.notes.push_back(launch_note(launch));
  return finding;
}

}  // namespace margay::checks
