#include "machine/warp.h"

#include <algorithm>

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

void Warp::give_way(Path& path) {
  path.yielded_at = clock;
  path.keeps_place = wants_switch = frames[path.frame].code->body().switches_only_at_yields;
}

void Warp::make_room_for(const Frame& frame) {
  const size_t rows = frame.first_row + frame.code->rows();
  if (registers.size() < rows) registers.resize(rows);
  const size_t words = align_up(frame.local_end, sizeof(u32)) / sizeof(u32);
  if (local.size() < words) local.resize(words);
}

}  // namespace margay::machine
