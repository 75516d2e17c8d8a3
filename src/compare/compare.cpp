#include "compare/compare.h"

#include <map>
#include <mutex>

#include "compare/comparison.h"
#include "support/error.h"
#include "support/log.h"

namespace margay::compare {
namespace {

class Comparer final : public device::Listener {
 public:
  explicit Comparer(device::Device& device) : device_(device) {}

  void launch_started(device::Launch& launch) override {
    if (!launch.selected) return;
    const std::scoped_lock lock(mutex_);
    try {
      device::Module& module = launch.function.module;
      Twin& twin = twins_.try_emplace(&module, device_, module).first->second;
      running_.try_emplace(launch.id, device_.machine(), twin, launch);
    } catch (const Error& reason) {
      skip(launch, reason);
    }
  }

  void launch_ended(device::Launch& launch) override {
    const std::scoped_lock lock(mutex_);
    const auto comparison = running_.extract(launch.id);
    if (comparison.empty()) return;
    try {
      const std::optional<report::Finding> finding = comparison.mapped().conclude();
      Tally& tally = tallies_[launch.function.name];
      if (!finding) return void(++tally.same);
      ++(finding->severity == report::Severity::Error ? tally.different : tally.rounded);
      report::publish(*finding);
    } catch (const Error& reason) {
      skip(launch, reason);
    }
  }

  void module_unloading(device::Module& module) override {
    const std::scoped_lock lock(mutex_);
    twins_.erase(&module);
  }

  void exiting() override {
    const std::scoped_lock lock(mutex_);
    twins_.clear();
    for (const auto& [kernel, tally] : tallies_) {
      say("{}: {}", report::printable(kernel), report::printable(summary_of(tally)));
    }
  }

 private:
  struct Tally {
    u64 same = 0;
    u64 rounded = 0;
    u64 different = 0;
    u64 skipped = 0;
    std::string reason;
  };

  void skip(const device::Launch& launch, const Error& reason) {
    Tally& tally = tallies_[launch.function.name];
    ++tally.skipped;
    tally.reason = reason.what();
  }

  static std::string summary_of(const Tally& tally) {
    std::string summary;
    const auto add = [&](u64 launches, std::string_view verdict) {
      if (launches == 0) return;
      summary += fmt::format("{}{} in {} launch{}", summary.empty() ? "PTX and SASS " : "; they ",
                             verdict, launches, launches == 1 ? "" : "es");
    };
    add(tally.different, "differ");
    add(tally.rounded, "differ only in rounding");
    add(tally.same, "agree");
    add(tally.skipped, "were not compared");
    return tally.skipped == 0 ? summary : summary + ", as " + tally.reason;
  }

  device::Device& device_;
  std::mutex mutex_;
  std::map<const device::Module*, Twin> twins_;
  std::map<u64, Comparison> running_;
  std::map<std::string, Tally> tallies_;
};

}  // namespace

void install(device::Device& device) { device.add_listener(*new Comparer(device)); }

}  // namespace margay::compare
