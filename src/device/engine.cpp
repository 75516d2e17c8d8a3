#include "device/engine.h"

#include <pthread.h>

#include <algorithm>
#include <cfenv>
#include <csignal>
#include <latch>
#include <thread>
#include <utility>

#include "device/device.h"
#include "support/log.h"

namespace margay::device {
namespace {

using namespace std::chrono_literals;

// A host that is this far ahead in one stream waits until half is done, much as on hardware.
constexpr size_t kMostQueued = 2048;

// Stalled grids are retried after a rest that doubles from the first to the longest.
constexpr auto kFirstRest = 20us;
constexpr u32 kMostDoublings = 9;

// One round would do if threads could all be looked at in the same instant.
constexpr u32 kRoundsForDeadlock = 8;

thread_local bool in_host_call = false;

class Doorbell final : public Idler {
 public:
  void sleep(std::optional<std::chrono::microseconds> limit) override {
    std::unique_lock lock(mutex_);
    const auto take_ring = [this] { return std::exchange(rung_, false); };
    if (limit) {
      bell_.wait_for(lock, *limit, take_ring);
    } else {
      bell_.wait(lock, take_ring);
    }
  }

  void wake() override {
    {
      const std::scoped_lock lock(mutex_);
      rung_ = true;
    }
    bell_.notify_one();
  }

 private:
  std::mutex mutex_;
  std::condition_variable bell_;
  bool rung_ = false;
};

// The program's signals are for its own threads, and its floating-point mode is not the device's.
void start_thread(const char* name, std::function<void()> body) {
  sigset_t blocked;
  sigset_t before;
  sigfillset(&blocked);
  for (const int crash : {SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGTRAP}) sigdelset(&blocked, crash);
  pthread_sigmask(SIG_SETMASK, &blocked, &before);
  std::thread([name, body = std::move(body)] {
    pthread_setname_np(pthread_self(), name);
    std::fesetenv(FE_DFL_ENV);
    try {
      body();
    } catch (const std::bad_alloc&) {
      give_up("the host has no memory left for the device's work");
    } catch (const std::exception& error) {
      give_up(error.what());
    }
  }).detach();
  pthread_sigmask(SIG_SETMASK, &before, nullptr);
}

Point end_of(const std::shared_ptr<Stream>& stream) {
  return {stream, stream->done + stream->queue.size()};
}

}  // namespace

Engine::Engine(Device& device)
    : device_(device), executor_(device), legacy_stream_(create_stream(Stream::Kind::Legacy)) {
  static auto& doorbell = *new Doorbell;
  idler_ = &doorbell;
}

// ---- On the program's threads ----

void Engine::start() {
  std::call_once(started_, [this] {
    const auto ready = std::make_shared<std::latch>(1);
    start_thread("margay-gpu", [this, ready] {
      idler_->thread_started();
      ready->count_down();
      serve();
    });
    ready->wait();
  });
}

std::shared_ptr<Stream> Engine::create_stream(Stream::Kind kind, int priority) {
  return std::make_shared<Stream>(next_stream_id_++, kind, priority);
}

void Engine::add_implicit_waits(const Stream& stream, std::vector<Point>& points) const {
  if (stream.kind == Stream::Kind::Blocking && !legacy_stream_->queue.empty()) {
    points.push_back(end_of(legacy_stream_));
  }
  if (stream.kind != Stream::Kind::Legacy) return;
  for (const auto& other : busy_) {
    if (other->kind == Stream::Kind::Blocking) points.push_back(end_of(other));
  }
}

Point Engine::submit(Stream& stream, Work work, const Caller& caller, std::vector<Point> after) {
  const std::shared_ptr<Stream> shared = stream.shared_from_this();
  const auto* call = std::get_if<KernelCall>(&work);
  Supervisor* supervisor = device_.supervisor();
  const bool held = call && supervisor && supervisor->holds_caller(*call->function);

  Lock lock(mutex_);
  if (stream.queue.size() >= kMostQueued) wait(lock, {shared, stream.done + kMostQueued / 2});

  add_implicit_waits(stream, after);
  if (stream.queue.empty()) busy_.push_back(shared);
  stream.queue.push_back({std::move(work), caller, std::move(after), next_ticket_++});
  Point end = end_of(shared);
  const bool was_asleep = std::exchange(asleep_, false);
  const u64 releases = releases_;
  callers_held_ |= held;
  lock.unlock();
  if (was_asleep) idler_->wake();

  if (held) {
    lock.lock();
    wait(lock, end, releases);
  }
  return end;
}

Point Engine::submit_after_all(Chore chore) {
  const auto aside = std::make_shared<Stream>(0, Stream::Kind::NonBlocking, 0);
  return submit(*aside, std::move(chore), {}, backlog());
}

std::vector<Point> Engine::backlog(Stream& stream) {
  const Lock lock(mutex_);
  std::vector<Point> points{end_of(stream.shared_from_this())};
  if (stream.kind == Stream::Kind::Legacy) add_implicit_waits(stream, points);
  return points;
}

std::vector<Point> Engine::backlog() {
  const Lock lock(mutex_);
  std::vector<Point> points(busy_.size());
  std::ranges::transform(busy_, points.begin(), end_of);
  return points;
}

void Engine::wait(const Point& point) {
  if (point.reached()) return;
  Lock lock(mutex_);
  wait(lock, point);
}

void Engine::wait(Lock& lock, const Point& point, std::optional<u64> or_release_after) {
  awaited_.push_back(&point);
  progressed_.wait(
      lock, [&] { return point.reached() || releases_ > or_release_after.value_or(releases_); });
  std::erase(awaited_, &point);
}

bool Engine::is_in_host_call() { return in_host_call; }

void Engine::drain(std::optional<std::chrono::seconds> patience) {
  const std::vector<Point> points = backlog();
  Lock lock(mutex_);
  abandon_at_ = patience ? Clock::now() + *patience : Clock::time_point::max();
  for (const Point& point : points) wait(lock, point);
  abandon_at_.reset();
}

// ---- On the engine thread ----

void Engine::serve() {
  Lock lock(mutex_);
  while (true) {
    if (Stream* stream = next_ready()) {
      give_turn(lock, *stream);
    } else {
      rest(lock);
    }
  }
}

Stream* Engine::next_ready() const {
  Stream* next = nullptr;
  for (const auto& stream : busy_) {
    const Operation& operation = stream->queue.front();
    if (next && operation.ticket > next->queue.front().ticket) continue;
    if (operation.handed_over || operation.stalled_in == epoch_) continue;
    if (std::ranges::all_of(operation.after, &Point::reached)) next = stream.get();
  }
  return next;
}

void Engine::give_turn(Lock& lock, Stream& stream) {
  Operation& operation = stream.queue.front();  // Stays put while the queue grows.
  const auto* host_call = std::get_if<HostCall>(&operation.work);
  if (host_call && (host_call->even_after_fault || fault() == Status::Success)) {
    hand_over(stream);
    return;
  }

  lock.unlock();
  const Executor::Outcome outcome = executor_.run(operation, stream.id);
  lock.lock();

  if (outcome == Executor::Outcome::Done) {
    complete(stream);
    return;
  }
  operation.ticket = next_ticket_++;
  release_held_callers();
  if (outcome == Executor::Outcome::Stalled) {
    operation.stalled_in = epoch_;
  } else {
    note_progress();
    if (abandon_at_ && Clock::now() > *abandon_at_) abandon(*operation.launch);
  }
}

void Engine::complete(Stream& stream) {
  stream.queue.pop_front();
  ++stream.done;
  if (stream.queue.empty()) {
    std::erase_if(busy_, [&](const auto& busy) { return busy.get() == &stream; });
  }
  note_progress();
  if (std::ranges::any_of(awaited_, &Point::reached)) progressed_.notify_all();
}

void Engine::note_progress() {
  ++epoch_;
  idle_rounds_ = still_rounds_ = 0;
}

void Engine::release_held_callers() {
  ++releases_;
  // Waking them for nothing would look like a program that is still running.
  if (std::exchange(callers_held_, false)) progressed_.notify_all();
}

std::vector<Launch*> Engine::stalled_launches() const {
  std::vector<Launch*> launches;
  for (const auto& stream : busy_) {
    if (const auto& launch = stream->queue.front().launch) launches.push_back(launch.get());
  }
  return launches;
}

void Engine::rest(Lock& lock) {
  const std::vector<Launch*> stalled = stalled_launches();
  std::optional<std::chrono::microseconds> limit;
  if (!stalled.empty()) {
    limit = kFirstRest * (1 << std::min(idle_rounds_++, kMostDoublings));
    if (abandon_at_ && idle_rounds_ > kMostDoublings) abandon(*stalled.front());
    if (!abandon_at_ && idle_rounds_ > kMostDoublings && stands_still()) {
      lock.unlock();
      executor_.end_in_deadlock(stalled);
    }
  }
  release_held_callers();
  asleep_ = true;
  lock.unlock();
  idler_->sleep(limit);
  lock.lock();
  asleep_ = false;
  ++epoch_;
}

bool Engine::stands_still() {
  const std::optional<u64> before = std::exchange(standstill_, program_standstill());
  still_rounds_ = standstill_ && standstill_ == before ? still_rounds_ + 1 : 0;
  if (still_rounds_ < kRoundsForDeadlock) return false;

  // Memory that the program mapped itself may be shared with another process.
  return std::ranges::none_of(device_.allocator().owned(), [](const auto* allocation) {
    return allocation->kind == machine::Allocation::Kind::Registered;
  });
}

void Engine::abandon(const Launch& launch) {
  if (fault() != Status::Success) return;
  say("the program is exiting while {} still runs; the rest of its work goes unchecked",
      report::printable(launch.function.name));
  executor_.fault = Status::Unloading;
}

// ---- Host calls, which may block, and so have a thread to themselves ----

void Engine::hand_over(Stream& stream) {
  stream.queue.front().handed_over = true;
  host_calls_.push_back(&stream);
  host_call_ready_.notify_one();
  if (!std::exchange(host_call_thread_started_, true)) {
    start_thread("cuda-host-func", [this] { serve_host_calls(); });
  }
}

void Engine::serve_host_calls() {
  in_host_call = true;
  Lock lock(mutex_);
  while (true) {
    host_call_ready_.wait(lock, [this] { return !host_calls_.empty(); });
    Stream& stream = *host_calls_.front();
    host_calls_.pop_front();
    const HostCall& call = std::get<HostCall>(stream.queue.front().work);

    lock.unlock();
    device_.flush_output();
    call.function();
    lock.lock();

    complete(stream);
    if (std::exchange(asleep_, false)) idler_->wake();
  }
}

}  // namespace margay::device
