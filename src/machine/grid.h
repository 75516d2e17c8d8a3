#pragma once

#include <atomic>
#include <memory>
#include <mutex>
#include <optional>
#include <set>
#include <span>
#include <vector>

#include "machine/block.h"
#include "machine/fault.h"
#include "machine/machine.h"
#include "machine/observer.h"
#include "machine/program.h"

namespace margay::machine {

class Runner;

// A launch that the device model has validated.
struct Launch {
  const Kernel* kernel = nullptr;
  Dim3 grid;
  Dim3 block;
  u32 dynamic_shared_bytes = 0;
  std::vector<std::byte> parameters;  // Kernel::parameter_bytes of them.
  u64 id = 1;
  u64 grid_workspace = 0;    // Only a cooperative launch has one.
  u32 blocks_per_sm = 1;     // With Settings::sm_count, how many may be resident.
  bool exact_bounds = true;  // Otherwise only what hardware would notice is a fault.
};

struct Counts {
  u64 warp_instructions = 0;
  u64 thread_instructions = 0;
};

// In order of precedence, when workers differ.
enum class Progress : u8 {
  Finished,
  Stalled,  // Every thread polls for something from outside. Let that happen, and advance again.
  Paused,   // By pause(), or the budget.
  Stopped,  // By the monitor.
  Faulted,
};

// A launch in progress. Everything but pause() is for the thread that advances it, between calls
// to advance() or from the monitor.
class Grid {
 public:
  static constexpr u64 kNoBudget = u64{1} << 62;

  Grid(Machine& machine, Launch launch);
  ~Grid();
  Grid(const Grid&) = delete;
  Grid& operator=(const Grid&) = delete;

  // Pauses after about `budget` warp instructions on each worker.
  Progress advance(u64 budget = kNoBudget);
  void pause() { pause_requested_ = true; }

  Machine& machine() const { return machine_; }
  const Launch& launch() const { return launch_; }
  const std::optional<Fault>& fault() const { return fault_; }
  Counts counts() const;
  u64 finished_blocks() const;

  void attach(Observer& observer) { observers_.push_back(&observer); }
  void detach(Observer& observer) { std::erase(observers_, &observer); }
  void set_monitor(Monitor* monitor) { monitor_ = monitor; }
  const std::vector<Observer*>& observers() const { return observers_; }
  Monitor* monitor() const { return monitor_; }

  // A block's address is good until it finishes.
  std::vector<Block*> resident_blocks() const;
  Block* resident_block(u64 index) const;
  bool has_started(u64 index) const;

  // Makes a block resident ahead of its turn. Only between calls to advance().
  Block& start_block(u64 index);

  // The warp runs next, and again whenever it can, until it exits or another is preferred. Others
  // run only while it waits or polls. Only between calls to advance().
  void prefer(u64 block, u32 warp);
  void prefer_none() { preferred_.reset(); }

  std::span<std::byte> parameters() { return launch_.parameters; }
  u32 shared_begin() const { return shared_begin_; }
  u32 shared_end() const { return shared_end_; }
  const Row& thread_index(u32 warp, u32 axis) const { return thread_indices_[warp * 3 + axis]; }

 private:
  friend class Runner;
  struct Preference {
    u64 block;
    u32 warp;
  };

  u32 runners_allowed() const;
  Progress run(u32 runners, u64 budget);
  Progress run_one(Runner& runner, u64 budget);
  bool start_more_blocks(u32 runners);
  u64 block_in_order(u64 ordinal) const;
  u64 shuffle(u64 value) const;

  Machine& machine_;
  Launch launch_;
  u32 shared_begin_;
  u32 shared_end_;
  std::vector<Row> thread_indices_;
  std::vector<Observer*> observers_;
  Monitor* monitor_ = nullptr;
  std::optional<Preference> preferred_;

  std::vector<std::unique_ptr<Runner>> runners_;
  std::set<u64> started_early_;
  std::atomic<bool> pause_requested_ = false;

  // These change often, so they keep off the cache lines that every runner reads.
  alignas(kCacheLine) std::atomic<u64> next_block_ = 0;
  std::atomic<s32> working_runners_ = 0;
  std::mutex fault_mutex_;
  std::optional<Fault> fault_;
};

}  // namespace margay::machine
