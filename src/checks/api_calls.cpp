// Failed API calls. Most are warnings, since the program was told and may cope. A bad free or a
// transfer that misses its allocation is an error, as is a launch whose failure goes unread.

#include <map>
#include <mutex>
#include <thread>

#include "checks/checkers.h"
#include "checks/places.h"

namespace margay::checks {
namespace {

using device::BadRange;
using device::FailedCall;
using report::Finding;
using report::Kind;
using report::Severity;

class ApiChecker final : public device::Listener {
 public:
  explicit ApiChecker(device::Device& device) : device_(device) {}

  void call_failed(const FailedCall& call) override {
    const std::scoped_lock lock(mutex_);
    const Kind kind = kind_of(call.refusal);
    if (kind == Kind::ApiError && !device_.options().checks.api) return;

    // Reading the host's debug information is slow, and a failing call may be in a loop.
    const auto [entry, is_new] =
        sites_.try_emplace({kind, call.refusal.status, call.caller.trace.return_addresses});
    Site& site = entry->second;
    if (is_new) {
      site = {describe(call, kind), call.status_name};
      site.count = &report::publish(site.finding);
    } else {
      ++*site.count;
    }
    if (call.unseen) ++unread_[std::this_thread::get_id()][&site];
  }

  // The program learns only of the latest error, which may have hidden one of another kind.
  void last_error_read(std::string_view status_name) override {
    const std::scoped_lock lock(mutex_);
    const auto launches = unread_.find(std::this_thread::get_id());
    if (launches == unread_.end()) return;
    for (const auto& [site, times] : launches->second) {
      if (site->status_name != status_name) promote(*site, times);
    }
    unread_.erase(launches);
  }

  void exiting() override {
    const std::scoped_lock lock(mutex_);
    for (const auto& [thread, launches] : std::exchange(unread_, {})) {
      for (const auto& [site, times] : launches) promote(*site, times);
    }
  }

 private:
  struct Site {
    Finding finding;
    std::string_view status_name;
    std::atomic<u64>* count = nullptr;
  };

  Kind kind_of(const device::Refusal& refusal) const {
    if (!refusal.range) return Kind::ApiError;
    if (refusal.range->use == BadRange::Use::Free) return Kind::InvalidFree;
    const Kind kind = kind_of_miss(device_.machine().memory, refusal.range->address);
    return kind == Kind::InvalidAddress ? Kind::ApiError : kind;
  }

  Finding describe(const FailedCall& call, Kind kind) const {
    const std::string_view who = call.unseen ? "a launch" : call.caller.api;
    const std::string result =
        call.status_name.empty() ? "" : fmt::format(" with {}", call.status_name);
    Finding finding{.kind = kind,
                    .severity = kind == Kind::ApiError ? Severity::Warning : Severity::Error,
                    .message = fmt::format("{} failed{}: {}", who, result, call.refusal.reason),
                    .frames = frames_of(call.caller.trace)};
    if (const std::optional<BadRange>& range = call.refusal.range) {
      explain_address(finding, device_.machine().memory, range->address, range->bytes);
    }
    return finding;
  }

  // Until now these were warnings, so that a crash would not have lost them.
  static void promote(Site& site, u64 times) {
    Finding finding = site.finding;
    finding.severity = Severity::Error;
    finding.notes.push_back(
        {"the kernel did not run, and the program never read that error with cudaGetLastError()"});
    report::publish(finding) += times - 1;
    *site.count -= times;
  }

  using Key = std::tuple<Kind, device::Status, decltype(HostTrace::return_addresses)>;

  device::Device& device_;
  std::mutex mutex_;
  std::map<Key, Site> sites_;
  std::map<std::thread::id, std::map<Site*, u64>> unread_;  // Failed launches, and how often.
};

}  // namespace

void check_api_calls(device::Device& device) { device.add_listener(*new ApiChecker(device)); }

}  // namespace margay::checks
