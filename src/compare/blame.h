#pragma once

#include <map>
#include <optional>

#include "compare/effects.h"
#include "compare/twin.h"
#include "device/work.h"

namespace margay::compare {

// Watches a run again, to find the stores that left the bytes in which it differs from another.
class Blame final : public machine::Observer {
 public:
  // Addresses are taken out of `unexplained` as their stores are found.
  Blame(const device::Launch& launch, const Twin& twin, const Effects& ptx, const Effects& sass,
        Differences& unexplained)
      : launch_(launch), twin_(twin), ptx_(ptx), sass_(sass), unexplained_(unexplained) {}

  bool wants_accesses() const override { return true; }
  void after_access(const machine::Site& site, const machine::Access& access) override;

  // The first that rounding does not explain, or else the first of all.
  std::optional<report::Finding> worst() const;

 private:
  struct Candidate {
    double distance;  // Infinite unless both values are finite floats.
    u64 order;
    report::Finding finding;
  };

  struct Store {
    ir::Type type;
    double largest = 0;
    std::vector<Candidate> candidates;  // Each further off than the one before.
  };

  void look_at(const machine::Site& site, u32 lane, u64 address, Store& store);

  const device::Launch& launch_;
  const Twin& twin_;
  const Effects& ptx_;
  const Effects& sass_;
  Differences& unexplained_;
  std::map<const ir::Instruction*, Store> stores_;
  std::optional<report::Finding> first_;
  u64 order_ = 0;
};

}  // namespace margay::compare
