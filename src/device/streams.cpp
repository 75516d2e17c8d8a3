#include "device/streams.h"

#include <algorithm>
#include <utility>

#include "device/device.h"
#include "support/error.h"

namespace margay::device {
namespace {

using Clock = std::chrono::steady_clock;

thread_local CaptureMode thread_mode = CaptureMode::Global;

[[noreturn]] void spoil(Capture& capture, Status status, std::string_view why) {
  capture.spoiled = true;
  throw Refusal(status, "{}", why);
}

// Whether every node comes before one of those in the frontier.
bool is_joined(const Graph& graph, const std::vector<size_t>& frontier) {
  std::vector<bool> followed(graph.nodes.size());
  for (const size_t last : frontier) followed[last] = true;
  for (const Graph::Node& node : graph.nodes) {
    for (const size_t earlier : node.after) followed[earlier] = true;
  }
  return std::ranges::find(followed, false) == followed.end();
}

}  // namespace

// The capture that takes the stream's work, if one does.
Capture* Streams::destination(Stream& stream) {
  if (stream.capture && stream.capture->spoiled) throw Refusal(Status::CaptureInvalidated, "");
  if (stream.kind != Stream::Kind::Legacy) return stream.capture.get();
  for (const auto& capture : captures_) {
    for (const auto& captured : capture->streams) {
      if (captured->kind != Stream::Kind::Blocking) continue;
      spoil(*capture, Status::CaptureImplicit,
            "the legacy default stream would have to wait for one that is being captured");
    }
  }
  return nullptr;
}

void Streams::forbid_capture_of(Stream& stream) {
  const std::scoped_lock lock(mutex_);
  if (Capture* capture = destination(stream)) {
    spoil(*capture, Status::CaptureUnsupported, "the stream is being captured");
  }
}

Point Streams::submit(Stream& stream, Work work, const Caller& caller) {
  {
    const std::scoped_lock lock(mutex_);
    if (Capture* capture = destination(stream)) {
      auto& nodes = capture->graph.nodes;
      nodes.push_back({std::move(work), caller, stream.frontier});
      stream.frontier = {nodes.size() - 1};
      return {};
    }
  }
  return device_.engine().submit(stream, std::move(work), caller);
}

void Streams::synchronize(Stream& stream) {
  forbid_capture_of(stream);
  for (const Point& point : device_.engine().backlog(stream)) device_.synchronize(point);
}

bool Streams::is_idle(Stream& stream) {
  forbid_capture_of(stream);
  const bool idle = std::ranges::all_of(device_.engine().backlog(stream), &Point::reached);
  device_.notice_fault();
  return idle;
}

// ---- Events ----

void Streams::record(Event& event, Stream& stream) {
  std::unique_lock lock(mutex_);
  if (destination(stream)) {
    event = {.timed = event.timed, .capture = stream.capture, .frontier = stream.frontier};
    return;
  }
  lock.unlock();
  const auto time = std::make_shared<Clock::time_point>();
  const Point point = device_.engine().submit(stream, Chore{[time] { *time = Clock::now(); }});
  lock.lock();
  event = {event.timed, point, time};
}

void Streams::make_wait(Stream& stream, const Event& event) {
  std::unique_lock lock(mutex_);
  Capture* capture = destination(stream);
  if (!event.capture) {
    if (capture && !event.point.reached()) {
      spoil(*capture, Status::CaptureIsolation, "the event was recorded outside the capture");
    }
    if (capture) return;
    const Point point = event.point;
    lock.unlock();
    device_.engine().submit(stream, Chore{}, {}, {point});
    return;
  }

  if (event.capture->streams.empty()) {
    throw Refusal(Status::InvalidValue, "the event was recorded in a capture that has ended");
  }
  if (capture && capture != event.capture.get()) {
    spoil(*capture, Status::CaptureMerge, "the event belongs to another capture");
  }
  if (stream.kind == Stream::Kind::Legacy) {
    spoil(*event.capture, Status::CaptureImplicit, "the legacy default stream cannot be captured");
  }
  if (!capture) {
    stream.capture = event.capture;
    stream.capture->streams.push_back(stream.shared_from_this());
  }
  for (const size_t node : event.frontier) {
    if (std::ranges::count(stream.frontier, node) == 0) stream.frontier.push_back(node);
  }
}

Event Streams::snapshot(const Event& event) {
  const std::scoped_lock lock(mutex_);
  if (event.capture) {
    spoil(*event.capture, Status::CapturedEvent, "the event was last recorded in a capture");
  }
  return event;
}

void Streams::synchronize(const Event& event) { device_.synchronize(snapshot(event).point); }

bool Streams::has_happened(const Event& event) {
  const bool happened = snapshot(event).point.reached();
  device_.notice_fault();
  return happened;
}

std::optional<float> Streams::milliseconds_between(const Event& start, const Event& end) {
  const Event first = snapshot(start);
  const Event second = snapshot(end);
  if (!first.timed || !second.timed) {
    throw Refusal(Status::InvalidHandle, "an event was created without timing");
  }
  if (!first.time || !second.time) {
    throw Refusal(Status::InvalidHandle, "an event has not been recorded");
  }
  if (!first.point.reached() || !second.point.reached()) return std::nullopt;
  return std::chrono::duration<float, std::milli>(*second.time - *first.time).count();
}

// ---- Capture ----

void Streams::begin_capture(Stream& stream, CaptureMode mode) {
  if (stream.kind == Stream::Kind::Legacy) {
    throw Refusal(Status::CaptureUnsupported, "the legacy default stream cannot be captured");
  }
  const std::scoped_lock lock(mutex_);
  if (stream.capture) throw Refusal(Status::IllegalState, "the stream is being captured already");
  stream.capture.reset(new Capture{
      .mode = mode, .thread = std::this_thread::get_id(), .streams = {stream.shared_from_this()}});
  captures_.push_back(stream.capture);
}

Graph Streams::end_capture(Stream& stream) {
  const std::scoped_lock lock(mutex_);
  const std::shared_ptr<Capture> capture = stream.capture;
  if (!capture) throw Refusal(Status::IllegalState, "the stream is not being captured");
  if (capture->streams.front().get() != &stream) {
    spoil(*capture, Status::CaptureUnmatched, "the capture began in another stream");
  }
  if (capture->mode != CaptureMode::Relaxed && capture->thread != std::this_thread::get_id()) {
    spoil(*capture, Status::CaptureWrongThread, "the capture began on another thread");
  }

  const bool joined = is_joined(capture->graph, stream.frontier);
  dissolve(*capture);
  std::erase(captures_, capture);
  if (capture->spoiled) throw Refusal(Status::CaptureInvalidated, "");
  if (!joined) {
    throw Refusal(Status::CaptureUnjoined, "the stream does not wait for all the captured work");
  }
  return std::move(capture->graph);
}

void Streams::abandon_captures() {
  const std::scoped_lock lock(mutex_);
  for (const auto& capture : std::exchange(captures_, {})) dissolve(*capture);
}

void Streams::dissolve(Capture& capture) {
  for (const auto& stream : std::exchange(capture.streams, {})) {
    stream->capture.reset();
    stream->frontier.clear();
  }
}

std::shared_ptr<const Capture> Streams::capture_of(const Stream& stream) {
  const std::scoped_lock lock(mutex_);
  return stream.capture;
}

CaptureMode Streams::exchange_thread_mode(CaptureMode mode) {
  return std::exchange(thread_mode, mode);
}

void Streams::forbid_any_capture() {
  const std::scoped_lock lock(mutex_);
  if (captures_.empty()) return;
  for (const auto& capture : captures_) capture->spoiled = true;
  throw Refusal(Status::CaptureUnsupported, "a stream is being captured");
}

void Streams::forbid_strict_capture() {
  if (thread_mode == CaptureMode::Relaxed) return;
  const std::scoped_lock lock(mutex_);
  for (const auto& capture : captures_) {
    const bool forbids =
        capture->thread == std::this_thread::get_id()
            ? capture->mode != CaptureMode::Relaxed
            : capture->mode == CaptureMode::Global && thread_mode == CaptureMode::Global;
    if (forbids) spoil(*capture, Status::CaptureUnsupported, "a stream is being captured");
  }
}

Point Streams::launch(const Graph& graph, Stream& stream, const Point& previous) {
  if (capture_of(stream)) throw Error("launching a graph inside a capture is not supported");
  Point end = device_.engine().submit(stream, Chore{}, {}, {previous});
  for (const Graph::Node& node : graph.nodes) {
    const auto* call = std::get_if<KernelCall>(&node.work);
    if (call && !call->module->is_loaded()) {
      throw Refusal(Status::InvalidValue, "the graph uses a kernel of {}, which has been closed",
                    call->module->host_object());
    }
    end = submit(stream, node.work, node.caller);
  }
  return end;
}

}  // namespace margay::device
