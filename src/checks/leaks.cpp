// Memory that the program still holds as it exits. cudaDeviceReset() counts as freeing it.

#include <map>

#include "checks/checkers.h"
#include "checks/places.h"

namespace margay::checks {
namespace {

using machine::Allocation;

class LeakChecker final : public device::Listener {
 public:
  explicit LeakChecker(device::Device& device) : device_(device) {}

  void exiting() override {
    // After a fault, nothing can be freed.
    if (device_.engine().fault() != device::Status::Success) return;

    std::vector<Leak> leaks;
    std::map<decltype(HostTrace::return_addresses), size_t> by_site;
    for (const Allocation* allocation : device_.machine().memory.live_allocations()) {
      if (!allocation->name.empty() || allocation->kind == Allocation::Kind::Registered) continue;
      const auto [site, is_new] =
          by_site.try_emplace(allocation->allocated_at.return_addresses, leaks.size());
      if (is_new) leaks.push_back({allocation});
      ++leaks[site->second].count;
      leaks[site->second].bytes += allocation->size;
    }
    for (const Leak& leak : leaks) publish(leak);
  }

 private:
  struct Leak {
    const Allocation* first;
    u64 count = 0;
    u64 bytes = 0;
  };

  static void publish(const Leak& leak) {
    report::Finding finding{.kind = report::Kind::Leak,
                            .message = name_of(*leak.first) + " was never freed",
                            .frames = frames_of(leak.first->allocated_at),
                            .address = leak.first->address};
    if (leak.count > 1) {
      finding.notes.push_back(
          {fmt::format("nor {} {} from here: {} bytes in all", leak.count == 2 ? "was" : "were",
                       count_of(leak.count - 1, "other"), leak.bytes)});
    }
    report::publish(finding) += leak.count - 1;
  }

  device::Device& device_;
};

}  // namespace

void check_leaks(device::Device& device) { device.add_listener(*new LeakChecker(device)); }

}  // namespace margay::checks
