#pragma once

#include "compare/effects.h"
#include "compare/twin.h"

namespace margay::compare {

// One launch, run from PTX before the device runs it from SASS. Both members throw Error, saying
// why, if the two cannot be compared.
class Comparison {
 public:
  Comparison(machine::Machine& machine, Twin& twin, device::Launch& launch);

  // Once the launch has finished: how its results differ, as a warning if only by rounding.
  std::optional<report::Finding> conclude();

 private:
  std::optional<report::Finding> run_and_undo(const machine::Launch& launch, Effects& effects,
                                              machine::Observer* observer = nullptr);
  std::optional<report::Finding> explain(Differences differences);
  bool depends_on_order();

  machine::Machine& machine_;
  Twin& twin_;
  device::Launch& launch_;
  machine::Launch mirror_;
  u64 clock_;
  Effects ptx_;
  Effects sass_;
  std::optional<report::Finding> ptx_fault_;
};

}  // namespace margay::compare
