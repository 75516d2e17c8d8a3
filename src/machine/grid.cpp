#include "machine/grid.h"

#include <algorithm>
#include <exception>

#include "machine/runner.h"

namespace margay::machine {
namespace {

// Waking the workers costs about as much as this many instructions.
constexpr u64 kBudgetAlone = 1024;

// A seed reorders blocks only among those that hardware could have started together, since
// look-back algorithms rely on earlier blocks starting first.
constexpr u64 kShuffleWindow = 32;

u32 end_of_shared(const Launch& launch) {
  const Kernel& kernel = *launch.kernel;
  const u32 end = launch.dynamic_shared_bytes == 0
                      ? kernel.static_shared_address + kernel.static_shared_bytes
                      : kernel.dynamic_shared_address + launch.dynamic_shared_bytes;
  // Before sm_90, machine code has the reserved kilobyte after its own memory and not before it.
  const bool reserved_follows = kernel.uses_reserved_shared && kernel.static_shared_address == 0;
  return reserved_follows ? align_up(end, 16) + ir::kSharedBase : end;
}

}  // namespace

Grid::Grid(Machine& machine, Launch launch)
    : machine_(machine),
      launch_(std::move(launch)),
      shared_begin_(launch_.kernel->uses_reserved_shared ? 0
                                                         : launch_.kernel->static_shared_address),
      shared_end_(end_of_shared(launch_)),
      thread_indices_(align_up(launch_.block.volume(), kWarpSize) / kWarpSize * 3) {
  Dim3 thread;
  for (u32 index = 0; index < launch_.block.volume(); ++index) {
    Row* const rows = &thread_indices_[size_t{index} / kWarpSize * 3];
    rows[0][index % kWarpSize] = thread.x;
    rows[1][index % kWarpSize] = thread.y;
    rows[2][index % kWarpSize] = thread.z;
    if (++thread.x == launch_.block.x) thread = {0, thread.y + 1, thread.z};
    if (thread.y == launch_.block.y) thread = {0, 0, thread.z + 1};
  }
  runners_.push_back(std::make_unique<Runner>(*this));
}

Grid::~Grid() = default;

Progress Grid::advance(u64 budget) {
  if (fault_) return Progress::Faulted;
  const u32 runners = runners_allowed();
  for (size_t unused = runners; unused < runners_.size(); ++unused) {
    runners_[0]->take_blocks_of(*runners_[unused]);
  }

  Progress progress = Progress::Paused;
  if (runners > 1 && runners_.size() == 1) progress = run(1, kBudgetAlone);
  if (progress == Progress::Paused) progress = run(runners, budget);
  while (progress == Progress::Stalled && start_more_blocks(runners)) {
    progress = run(runners, budget);
  }
  if (progress == Progress::Paused) pause_requested_ = false;
  if (progress == Progress::Finished) {
    u64 longest = 0;
    for (const auto& runner : runners_) longest = std::max(longest, runner->longest_block());
    machine_.clock += longest;
  }
  return progress;
}

u32 Grid::runners_allowed() const {
  const bool alone = monitor_ != nullptr || machine_.settings.seed ||
                     !std::ranges::all_of(observers_, &Observer::is_thread_safe);
  return alone ? 1 : std::clamp<u64>(launch_.grid.volume(), 1, machine_.settings.threads);
}

Progress Grid::run(u32 runners, u64 budget) {
  while (runners_.size() < runners) runners_.push_back(std::make_unique<Runner>(*this));
  working_runners_ = static_cast<s32>(runners);
  std::vector<Progress> outcomes(runners);
  std::exception_ptr failure;
  machine_.workers.run(runners, [&](u32 i) {
    try {
      outcomes[i] = run_one(*runners_[i], budget);
    } catch (...) {
      const std::scoped_lock lock(fault_mutex_);
      failure = std::current_exception();
      pause_requested_ = true;
    }
  });
  if (failure) std::rethrow_exception(failure);
  return std::ranges::max(outcomes);
}

Progress Grid::run_one(Runner& runner, u64 budget) {
  try {
    return runner.advance(budget);
  } catch (Fault& fault) {
    const std::scoped_lock lock(fault_mutex_);
    if (!fault_ || fault.block < fault_->block) fault_ = std::move(fault);
    pause_requested_ = true;
    return Progress::Faulted;
  }
}

// Doubles the resident blocks, so that a grid-wide barrier takes few stalls to fill.
bool Grid::start_more_blocks(u32 runners) {
  const u64 resident = resident_blocks().size();
  const u64 limit = u64{launch_.blocks_per_sm} * machine_.settings.sm_count;
  while (runners_.size() < runners) runners_.push_back(std::make_unique<Runner>(*this));
  u64 now = resident;
  for (u32 i = 0, refusals = 0; now < std::min(2 * resident, limit) && refusals < runners; ++i) {
    const bool started = runners_[i % runners]->start_next();
    now += started;
    refusals = started ? 0 : refusals + 1;
  }
  return now != resident;
}

// Its own inverse.
u64 Grid::block_in_order(u64 ordinal) const {
  if (!machine_.settings.seed) return ordinal;
  const u64 first = ordinal / kShuffleWindow * kShuffleWindow;
  const u64 size = std::min(kShuffleWindow, launch_.grid.volume() - first);
  return first + (shuffle(first) % size + size - (ordinal - first)) % size;
}

// Zero without a seed.
u64 Grid::shuffle(u64 value) const {
  if (!machine_.settings.seed) return 0;
  constexpr u64 kMixer = 0x9e3779b97f4a7c15;
  const u64 mixed = ((*machine_.settings.seed + 1) * kMixer + launch_.id) * kMixer + value;
  return (mixed ^ mixed >> 29) * kMixer >> 32;
}

Counts Grid::counts() const {
  Counts total;
  for (const auto& runner : runners_) {
    total.warp_instructions += runner->counts().warp_instructions;
    total.thread_instructions += runner->counts().thread_instructions;
  }
  return total;
}

u64 Grid::finished_blocks() const {
  u64 total = 0;
  for (const auto& runner : runners_) total += runner->finished_blocks();
  return total;
}

std::vector<Block*> Grid::resident_blocks() const {
  std::vector<Block*> blocks;
  for (const auto& runner : runners_) {
    for (const auto& block : runner->blocks()) blocks.push_back(block.get());
  }
  std::ranges::sort(blocks, {}, &Block::index);
  return blocks;
}

Block* Grid::resident_block(u64 index) const {
  for (const auto& runner : runners_) {
    const auto found = std::ranges::find(runner->blocks(), index, &Block::index);
    if (found != runner->blocks().end()) return found->get();
  }
  return nullptr;
}

bool Grid::has_started(u64 index) const {
  const u64 ordinal = block_in_order(index);
  const auto holds_back = [&](const auto& runner) { return runner->holds_back(ordinal); };
  return (ordinal < next_block_ && std::ranges::none_of(runners_, holds_back)) ||
         started_early_.contains(index);
}

Block& Grid::start_block(u64 index) {
  started_early_.insert(index);
  return runners_[0]->start(index);
}

void Grid::prefer(u64 block, u32 warp) { preferred_ = {block, warp}; }

}  // namespace margay::machine
