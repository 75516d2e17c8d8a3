#pragma once

#include <atomic>
#include <condition_variable>
#include <deque>
#include <mutex>
#include <vector>

#include "device/hooks.h"
#include "device/stream.h"

namespace margay::device {

class Device;

// Runs the work of all streams, on one thread of its own.
//
// Of the operations that are ready, the one submitted first goes next, so the order does not depend
// on how far the host has run ahead. A grid that stalls or uses up its turn goes to the back, which
// lets a kernel wait for another stream or for the host. When only stalled grids are left and every
// thread of the program is waiting for the device, nothing can change: that is a deadlock.
class Engine {
 public:
  explicit Engine(Device& device);

  void set_idler(Idler& idler) { idler_ = &idler; }
  void start();

  const std::shared_ptr<Stream>& legacy_stream() const { return legacy_stream_; }
  std::shared_ptr<Stream> create_stream(Stream::Kind kind, int priority = 0);

  // Both return the point after the work. The second runs it after all that is queued in any
  // stream, and holds up none.
  Point submit(Stream& stream, Work work, const Caller& caller = {}, std::vector<Point> after = {});
  Point submit_after_all(Work work);

  // What must be done for the stream, or the whole device, to be idle.
  std::vector<Point> backlog(Stream& stream);
  std::vector<Point> backlog();

  void wait(const Point& point);
  bool is_in_host_call() const;  // Whether this is the thread that runs them.

  // After a fault, queued work is dropped and calls fail with its status.
  Status fault() const { return fault_; }
  void throw_if_faulted() const;
  void clear_fault() { fault_ = Status::Success; }

  // Waits for the queued work, or abandons what stalls or is still running after `patience`.
  // Returns whether all of it was done.
  bool drain(std::optional<std::chrono::seconds> patience);

 private:
  using Lock = std::unique_lock<std::mutex>;

  void start_locked();
  void add_implicit_waits(const Stream& stream, std::vector<Point>& points) const;
  void wait(Lock& lock, const Point& point);

  void serve();
  Stream* next_ready() const;
  void give_turn(Lock& lock, Stream& stream);
  void complete(Stream& stream);
  void rest(Lock& lock);
  Launch* deadlocked_launch() const;
  void wake();
  void serve_host_calls();

  Device& device_;
  Idler* idler_;
  std::atomic<Status> fault_ = Status::Success;
  std::atomic<u64> next_stream_id_ = 0;
  const std::shared_ptr<Stream> legacy_stream_;

  std::mutex mutex_;
  bool started_ = false;
  bool asleep_ = false;
  std::vector<std::shared_ptr<Stream>> busy_;  // Those with anything queued.
  u64 next_ticket_ = 0;
  u64 epoch_ = 1;  // Goes up whenever a stalled grid may have something new to see.

  std::condition_variable progressed_;
  std::vector<const Point*> awaited_;  // One for each host thread that waits.
};

}  // namespace margay::device
