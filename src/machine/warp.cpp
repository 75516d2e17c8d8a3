#include "machine/warp.h"

#include <algorithm>
#include <tuple>

namespace margay::machine {

void PollDetector::note(Pc pc, u64 address, u64 value) {
  constexpr u32 kRepeatsOfAPoll = 2;
  constexpr u64 kMixer = 0x9e3779b97f4a7c15;
  const u64 fingerprint = ((address * kMixer + value) * kMixer + pc.instruction) | u64{1} << 63;

  auto* const seen = std::ranges::find(recent, fingerprint, &Reading::fingerprint);
  if (seen == recent.end()) {
    recent[oldest++ % recent.size()] = {fingerprint, 0};
    if (polling == pc) polling = {};
  } else if (++seen->repeats >= kRepeatsOfAPoll) {
    polling = pc;
  }
}

const Path* Warp::path_of(u32 lane) const {
  const auto found =
      std::ranges::find_if(paths, [&](const Path& path) { return path.lanes & lane_bit(lane); });
  return found == paths.end() ? nullptr : &*found;
}

const Path* Warp::next_path() const {
  // A call finishes before the lanes that did not make it go on.
  const auto priority = [&](const Path& path) {
    return std::tuple(path.yielded_at, ~frames[path.frame].depth, path.rank, path.frame);
  };
  const Path* next = nullptr;
  for (const Path& path : paths) {
    if (path.state != Path::State::Ready) continue;
    if (next == nullptr || priority(path) < priority(*next)) next = &path;
  }
  return next;
}

void Warp::park(const Path& path) {
  for (Path& other : paths) {
    if (other.instruction == path.instruction && other.frame == path.frame &&
        other.state == Path::State::Ready) {
      other.lanes |= path.lanes;
      other.rank = std::max(other.rank, path.rank);
      other.yielded_at = path.yielded_at;
      return;
    }
  }
  paths.push_back(path);
}

void Warp::park_after(const Path& path) {
  const u32 next = path.instruction + 1;
  park({path.lanes, path.frame, next,
        frames[path.frame].code->ranking().rank_of_edge(path.instruction, next)});
}

Path Warp::take(size_t path) {
  const Path taken = paths[path];
  paths[path] = paths.back();
  paths.pop_back();
  return taken;
}

void Warp::make_room_for(const Frame& frame) {
  const size_t rows = frame.first_row + frame.code->rows();
  if (registers.size() < rows) registers.resize(rows);
  const size_t words = align_up(frame.local_end, sizeof(u32)) / sizeof(u32);
  if (local.size() < words) local.resize(words);
}

const Row& Warp::row(const Frame& frame, ir::Row name) const {
  return name.bank == ir::Row::Bank::Constants ? frame.code->constants()[name.index]
                                               : registers[frame.first_row + name.index];
}

Row& Warp::register_row(const Frame& frame, ir::Row name) {
  const bool wanted = name.bank == ir::Row::Bank::Registers;
  return registers[frame.first_row + (wanted ? name.index : frame.code->rows() - 1)];
}

}  // namespace margay::machine
