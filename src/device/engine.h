#pragma once

#include <atomic>
#include <chrono>
#include <condition_variable>
#include <deque>
#include <mutex>
#include <vector>

#include "device/executor.h"
#include "device/hooks.h"
#include "device/stream.h"

namespace margay::device {

class Device;

// Runs the work of all streams, on one thread of its own.
//
// Of the operations that are ready, the one submitted first goes next, so the order does not depend
// on how far the host has run ahead. A grid that stalls or uses up its turn goes to the back, which
// lets a kernel wait for another stream or for the host. When only stalled grids are left and the
// program stands still too, nothing can change: that is a deadlock.
class Engine {
 public:
  explicit Engine(Device& device);

  void set_idler(Idler& idler) { idler_ = &idler; }
  void start();  // Before any work is submitted.

  const std::shared_ptr<Stream>& legacy_stream() const { return legacy_stream_; }
  std::shared_ptr<Stream> create_stream(Stream::Kind kind, int priority = 0);

  // Both return the point after the work. The second runs it after all that is queued in any
  // stream, and holds up none.
  Point submit(Stream& stream, Work work, const Caller& caller = {}, std::vector<Point> after = {});
  Point submit_after_all(Chore chore);

  // What must be done for the stream, or the whole device, to be idle.
  std::vector<Point> backlog(Stream& stream);
  std::vector<Point> backlog();

  void wait(const Point& point);
  static bool is_in_host_call();  // Whether this is the thread that runs them.

  // The status that a kernel's fault has left.
  Status fault() const { return executor_.fault; }
  void clear_fault() { executor_.fault = Status::Success; }

  // Waits for the queued work, but abandons it if it stalls or outlasts `patience`.
  void drain(std::optional<std::chrono::seconds> patience);

 private:
  using Lock = std::unique_lock<std::mutex>;
  using Clock = std::chrono::steady_clock;

  void add_implicit_waits(const Stream& stream, std::vector<Point>& points) const;
  void wait(Lock& lock, const Point& point, std::optional<u64> or_release_after = std::nullopt);

  [[noreturn]] void serve();
  Stream* next_ready() const;
  void give_turn(Lock& lock, Stream& stream);
  void complete(Stream& stream);
  void note_progress();
  void release_held_callers();
  std::vector<Launch*> stalled_launches() const;
  void rest(Lock& lock);
  bool stands_still();
  void abandon(const Launch& launch);

  void hand_over(Stream& stream);
  [[noreturn]] void serve_host_calls();

  Device& device_;
  Executor executor_;
  Idler* idler_;
  std::atomic<u64> next_stream_id_ = 0;
  const std::shared_ptr<Stream> legacy_stream_;

  std::once_flag started_;

  std::mutex mutex_;
  bool asleep_ = false;
  std::vector<std::shared_ptr<Stream>> busy_;  // Those with anything queued.
  u64 next_ticket_ = 0;
  std::optional<Clock::time_point> abandon_at_;  // Set while draining.

  u64 epoch_ = 1;         // Goes up whenever a stalled grid may have something new to see.
  u32 idle_rounds_ = 0;   // Rests since anything was new,
  u32 still_rounds_ = 0;  // and those of them in which the program did not run.
  std::optional<u64> standstill_;

  std::condition_variable progressed_;
  std::vector<const Point*> awaited_;  // One for each host thread that waits.
  u64 releases_ = 0;                   // Of callers that a supervisor holds.
  bool callers_held_ = false;

  bool host_call_thread_started_ = false;
  std::condition_variable host_call_ready_;
  std::deque<Stream*> host_calls_;  // Each has one at its front.
};

}  // namespace margay::device
