#pragma once

#include <atomic>
#include <deque>
#include <memory>
#include <vector>

#include "device/stall.h"
#include "device/work.h"

namespace margay::device {

struct Capture;
struct Stream;

// A place in a stream: it is reached when that many of its operations are done.
struct Point {
  std::shared_ptr<Stream> stream;  // Null for a point that has always been reached.
  u64 position = 0;

  bool reached() const;
};

struct Operation {
  Work work;
  Caller caller;
  std::vector<Point> after;  // Besides what is before it in its own stream.

  u64 ticket = 0;                  // Of the operations that are ready, the lowest goes next.
  std::unique_ptr<Launch> launch;  // Once a kernel call has started.
  StallWatch stalls;
  u64 stalled_in = 0;        // The engine's epoch when the launch last stalled.
  bool handed_over = false;  // A host call that its thread has been given.
};

struct Stream : std::enable_shared_from_this<Stream> {
  enum class Kind : u8 {
    Legacy,    // Waits for every blocking stream, and each of those for it.
    Blocking,  // Per-thread default streams too.
    NonBlocking,
  };

  Stream(u64 id, Kind kind, int priority) : id(id), kind(kind), priority(priority) {}

  const u64 id;
  const Kind kind;
  const int priority;  // Only a hint on hardware, and not taken here.

  // The engine's, under its lock.
  std::deque<Operation> queue;
  std::atomic<u64> done = 0;

  // Under the lock of Streams. While work is captured, the nodes that the next one will follow.
  std::shared_ptr<Capture> capture;
  std::vector<size_t> frontier;
};

inline bool Point::reached() const { return !stream || stream->done >= position; }

}  // namespace margay::device
