#include "machine/runner.h"

#include <algorithm>
#include <thread>

namespace margay::machine {
namespace {

// Long enough that switching costs nothing, short enough that an interrupt is heard at once.
constexpr s64 kTurnLength = 8192;

// A turn that polls only after more than this has done real work first.
constexpr u64 kLongestPoll = 1024;

// Polling for this long, a tenth of a millisecond or so, is a stall and not a passing wait.
constexpr u64 kStallLength = 8192;

// Some waits do not look like polling, such as a loop on a plain load in -G code. These make sure
// that other paths and blocks run in the end, and are long so that honest loops are left alone.
constexpr u32 kTurnsBeforeForcedYield = 256;
constexpr u64 kInstructionsBeforeNextBlock = u64{1} << 26;

// A warp that reads what others write may be waiting even so: it scans many flags, or backs off
// between tries. Such blocks share a round of this length, and each that outlasts its share
// starts another, so a barrier across the grid fills in a few rounds.
constexpr u64 kRoundOfReaders = u64{1} << 22;
constexpr u64 kShortestShare = u64{1} << 14;

constexpr u64 kInstructionsInAClaim = 4096;

// Hardware hands out shared memory in units of this.
constexpr u32 kSharedUnit = 128;

u64 time_share(const Warp& running, size_t resident_blocks) {
  const bool reads_from_others = running.polls.oldest != 0;
  return reads_from_others ? std::max(kRoundOfReaders / resident_blocks, kShortestShare)
                           : kInstructionsBeforeNextBlock;
}

void reset_warp(Warp& warp, u32 index, u32 threads, const Frame& root, bool clean) {
  const u32 lanes = std::min(threads - index * kWarpSize, kWarpSize);
  warp.index = index;
  warp.live = kAllLanes >> (kWarpSize - lanes);
  warp.announced = warp.arrived = warp.long_turns = warp.clock = 0;
  warp.polls = {};
  warp.pending.clear();
  warp.wants_switch = false;
  warp.paths.resize(1);
  warp.paths[0] = {warp.live};
  warp.frames.resize(1);
  warp.frames[0] = root;
  warp.frames[0].lanes = warp.live;
  if (clean) {
    warp.registers.clear();
    warp.local.clear();
  }
  warp.make_room_for(warp.frames[0]);
}

}  // namespace

Block& Runner::start(u64 index) {
  const Launch& launch = grid_.launch();
  const Settings& settings = grid_.machine().settings;
  Block& block = *blocks_.emplace_back(spare_ ? std::move(spare_) : std::make_unique<Block>());
  block.index = index;
  block.position = launch.grid.position(index);
  block.sm = index % settings.sm_count;
  block.shared.assign(align_up(grid_.shared_end(), kSharedUnit), std::byte{});
  block.barriers = {};
  block.barriers_in_use = block.idle_turns = block.clock = 0;

  const u32 threads = launch.block.volume();
  block.live_warps = align_up(threads, kWarpSize) / kWarpSize;
  block.warps.resize(block.live_warps);
  // Leftovers are as good as hardware's, but a person who looks should not see another block's.
  const bool clean = grid_.monitor() != nullptr || !grid_.observers().empty();
  const ir::Body& body = launch.kernel->code->body();
  const u32 growth = body.stack_may_grow ? align_up(settings.stack_limit, body.local_alignment) : 0;
  const Frame root{.code = launch.kernel->code, .local_end = body.local_bytes + growth};
  for (u32 warp = 0; warp < block.live_warps; ++warp) {
    reset_warp(block.warps[warp], warp, threads, root, clean);
  }
  block.turn = grid_.shuffle(index) % block.live_warps;
  block.turn_left = kTurnLength;

  for (Observer* observer : grid_.observers()) observer->block_started(grid_, block);
  return block;
}

bool Runner::start_next() {
  for (;;) {
    if (next_claimed_ == claimed_end_) claim_blocks();
    if (next_claimed_ == claimed_end_) return false;
    const u64 index = grid_.block_in_order(next_claimed_++);
    if (grid_.started_early_.contains(index)) continue;
    start(index);
    return true;
  }
}

// Short blocks are claimed several at a time: workers would otherwise spend their time passing
// the counter, and neighbouring data, between their caches.
void Runner::claim_blocks() {
  const u64 blocks = grid_.launch().grid.volume();
  const u64 runners = grid_.runners_.size();
  const u64 left = blocks - std::min<u64>(grid_.next_block_, blocks);
  u64 count = 1;
  if (runners > 1 && finished_blocks_ > 0 && blocks_.empty()) {
    count += std::min(kInstructionsInAClaim / longest_block_, left / (2 * runners));
  }
  next_claimed_ = std::min(grid_.next_block_.fetch_add(count), blocks);
  claimed_end_ = std::min(next_claimed_ + count, blocks);
}

void Runner::take_blocks_of(Runner& other) {
  while (other.next_claimed_ != other.claimed_end_) other.start_next();
  std::ranges::move(other.blocks_, std::back_inserter(blocks_));
  other.blocks_.clear();
  other.current_ = 0;
}

Progress Runner::advance(u64 budget) {
  const u64 until = counts().warp_instructions + budget;
  const auto any = [&](auto wants) { return std::ranges::any_of(grid_.observers(), wants); };
  context_.observes_accesses = any(&Observer::wants_accesses);
  context_.observes_instructions = any(&Observer::wants_instructions);
  Monitor* const monitor = grid_.monitor();
  stalled_ = false;

  while (!blocks_.empty() || start_next()) {
    if (grid_.pause_requested_ || counts().warp_instructions > until) return Progress::Paused;
    if (monitor && monitor->interrupts()) return Progress::Stopped;

    const Turn turn = take_next_turn();
    if (turn == Turn::Stopped) return Progress::Stopped;
    if (turn == Turn::Worked) {
      idle_blocks_ = 0;
      worked_at_ = counts().warp_instructions;
      set_stalled(false);
    } else if (idle_blocks_ >= blocks_.size() &&
               counts().warp_instructions - worked_at_ >= kStallLength) {
      idle_blocks_ = 0;
      worked_at_ = counts().warp_instructions;
      set_stalled(true);
      if (grid_.working_runners_ == 0) return Progress::Stalled;
      std::this_thread::yield();
    }
  }
  set_stalled(true);
  return Progress::Finished;
}

void Runner::set_stalled(bool stalled) {
  if (std::exchange(stalled_, stalled) != stalled) grid_.working_runners_ += stalled ? -1 : 1;
}

Runner::Turn Runner::take_next_turn() {
  if (Turn turn{}; grid_.preferred_ && run_preferred(turn)) return turn;

  Block& block = *blocks_[current_];
  Warp& warp = block.warps[block.turn];
  const Turn turn = take_turn(block, warp);
  if (turn == Turn::Stopped) return turn;
  if (block.live_warps == 0) {
    retire_finished(current_);
    return Turn::Worked;
  }
  if (++block.turn == block.warps.size()) block.turn = 0;
  block.idle_turns = turn == Turn::Idled ? block.idle_turns + 1 : 0;

  const bool idle = block.idle_turns >= block.warps.size();
  // Idle blocks pass their share on, or those that only sometimes look idle would never use it up.
  const bool out_of_time = turn == Turn::Worked && counts().warp_instructions - current_since_ >
                                                       time_share(warp, blocks_.size());
  if (idle || out_of_time) {
    check_for_deadlock(block);
    const u64 limit = u64{grid_.launch().blocks_per_sm} * grid_.machine().settings.sm_count;
    if (out_of_time && blocks_.size() * grid_.runners_allowed() < limit) start_next();
    block.idle_turns = 0;
    idle_blocks_ += idle;
    current_ = (current_ + 1) % blocks_.size();
    if (out_of_time) current_since_ = counts().warp_instructions;
  }
  return turn;
}

// False if it is the others' turn.
bool Runner::run_preferred(Turn& turn) {
  const auto found = std::ranges::find(blocks_, grid_.preferred_->block, &Block::index);
  if (found == blocks_.end() || std::exchange(preferred_gives_way_, false)) return false;
  Block& block = **found;
  Warp& warp = block.warps[grid_.preferred_->warp];
  const size_t position = found - blocks_.begin();
  if (warp.next_path() == nullptr) return false;

  turn = take_turn(block, warp);
  if (turn == Turn::Stopped) return true;
  const Path* next = warp.next_path();
  // If it waits, that is for its own block. If it polls or runs long, it may be for anyone.
  if (next == nullptr) current_ = position;
  preferred_gives_way_ = next != nullptr && (next->yielded_at != 0 || warp.long_turns == 0);
  if (block.live_warps == 0) retire_finished(position);
  return true;
}

const Warp* Runner::waiting_preferred_in(const Block& block) const {
  if (!grid_.preferred_ || grid_.preferred_->block != block.index) return nullptr;
  const Warp& warp = block.warps[grid_.preferred_->warp];
  return warp.next_path() ? nullptr : &warp;
}

Runner::Turn Runner::take_turn(Block& block, Warp& warp) {
  const Path* path = warp.next_path();
  if (path == nullptr) return Turn::Idled;

  // The warp that completes a barrier must not run on ahead of the preferred one.
  const Warp* released = waiting_preferred_in(block);
  const u64 began = warp.clock;
  do {
    if (!context_.run(block, warp, *path)) return Turn::Stopped;
    path = warp.next_path();
  } while (path && path->yielded_at == 0 && block.turn_left > 0 &&
           !(released && released->next_path()));

  block.turn_left = kTurnLength;
  if (path && path->yielded_at == 0) {
    end_long_turn(warp);
    return Turn::Worked;
  }
  warp.long_turns = 0;
  return path && warp.clock - began <= kLongestPoll ? Turn::Idled : Turn::Worked;
}

void Runner::end_long_turn(Warp& warp) {
  Path& path = warp.paths[warp.next_path() - warp.paths.data()];
  warp.wants_switch = warp.frames[path.frame].code->body().switches_only_at_yields;
  if (++warp.long_turns < kTurnsBeforeForcedYield) return;
  warp.long_turns = 0;
  warp.give_way(path);
}

void Runner::check_for_deadlock(const Block& block) {
  if (std::ranges::any_of(block.warps, &Warp::next_path)) return;
  const Warp& warp = *std::ranges::find_if(block.warps, &Warp::live);
  throw Fault{.kind = Fault::Kind::Deadlock,
              .block = block.index,
              .warp = warp.index,
              .lanes = warp.path_of(first_lane(warp.live))->lanes};
}

void Runner::retire_finished(size_t block) {
  for (Observer* observer : grid_.observers()) observer->block_finished(grid_, *blocks_[block]);
  longest_block_ = std::max(longest_block_, blocks_[block]->clock);
  spare_ = std::move(blocks_[block]);
  blocks_.erase(blocks_.begin() + static_cast<std::ptrdiff_t>(block));
  if (current_ > block) --current_;
  if (current_ == blocks_.size()) current_ = 0;
  current_since_ = counts().warp_instructions;
  ++finished_blocks_;
}

}  // namespace margay::machine
