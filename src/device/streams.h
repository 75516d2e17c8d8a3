#pragma once

#include <atomic>
#include <chrono>
#include <mutex>
#include <thread>
#include <vector>

#include "device/stream.h"

namespace margay::device {

class Device;

// Work that has been captured, to be run any number of times.
struct Graph {
  struct Node {
    Work work;
    Caller caller;
    std::vector<size_t> after;  // Earlier nodes.
  };
  std::vector<Node> nodes;
};

// Which threads are kept from calls that cannot be captured.
enum class CaptureMode : u8 { Global, ThreadLocal, Relaxed };

struct Capture {
  Graph graph;
  CaptureMode mode;
  std::thread::id thread;
  std::vector<std::shared_ptr<Stream>> streams;  // The first began it, and the rest joined.
  std::atomic<bool> spoiled = false;
};

// Its latest record. All but `timed` is under the lock of Streams.
struct Event {
  bool timed = true;
  Point point;
  std::shared_ptr<std::chrono::steady_clock::time_point> time;  // Set as the point is reached.

  std::shared_ptr<Capture> capture;  // If it was recorded in one, with the nodes before it.
  std::vector<size_t> frontier;
};

// What the APIs do with streams and events. Work goes to the engine, or to a graph while its stream
// is being captured. Whatever hardware would refuse throws Refusal.
class Streams {
 public:
  explicit Streams(Device& device) : device_(device) {}

  Point submit(Stream& stream, Work work, const Caller& caller);
  void synchronize(Stream& stream);
  bool is_idle(Stream& stream);

  void record(Event& event, Stream& stream);
  void make_wait(Stream& stream, const Event& event);
  void synchronize(const Event& event);
  bool has_happened(const Event& event);
  std::optional<float> milliseconds_between(const Event& start,
                                            const Event& end);  // Once both have.

  void begin_capture(Stream& stream, CaptureMode mode);
  Graph end_capture(Stream& stream);
  std::shared_ptr<const Capture> capture_of(const Stream& stream);
  static CaptureMode exchange_thread_mode(CaptureMode mode);

  // For calls that cannot be captured: those that wait for every stream, and those such as an
  // allocation, which the capture's mode may let by.
  void forbid_any_capture();
  void forbid_strict_capture();

  // Runs the nodes one after another, and after the launch that ended at `previous`.
  Point launch(const Graph& graph, Stream& stream, const Point& previous);

  void abandon_captures();

 private:
  Capture* destination(Stream& stream);
  void forbid_capture_of(Stream& stream);
  Event snapshot(const Event& event);
  static void dissolve(Capture& capture);

  Device& device_;
  std::mutex mutex_;
  std::vector<std::shared_ptr<Capture>> captures_;
};

}  // namespace margay::device
