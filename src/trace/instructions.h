#pragma once

#include <functional>
#include <list>
#include <unordered_map>

#include "support/options.h"
#include "trace/format.h"

namespace margay::trace {

// Reports each instruction that the chosen warps of a grid complete.
class InstructionTracer final : public machine::Observer {
 public:
  InstructionTracer(const TraceOptions& options, std::function<void(const Executed&)> report)
      : options_(options), report_(std::move(report)) {}

  bool wants_accesses() const override { return true; }
  bool wants_instructions() const override { return true; }
  void after_access(const machine::Site& site, const machine::Access& access) override;
  void executed(const machine::Site& site, machine::LaneMask lanes) override;

 private:
  // Lanes at a collective or barrier, which complete it only once the others have come.
  struct Waiting {
    machine::Site site;
    machine::LaneMask lanes;
  };

  bool is_chosen(const machine::Site& site) const;
  void report_those_released(const machine::Block& block);
  void report(const machine::Site& site, machine::LaneMask lanes);
  void collect_writes(const machine::Site& site, machine::LaneMask lanes);
  const std::vector<const ir::Register*>& owners_of_rows(const ir::Body& body);

  const TraceOptions& options_;
  std::function<void(const Executed&)> report_;
  std::vector<machine::Access> accesses_;
  std::vector<Executed::Write> writes_;
  std::list<Waiting> waiting_;
  std::unordered_map<const ir::Body*, std::vector<const ir::Register*>> owners_;
};

}  // namespace margay::trace
