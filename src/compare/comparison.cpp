#include "compare/comparison.h"

#include "checks/places.h"
#include "compare/blame.h"
#include "support/error.h"

namespace margay::compare {
namespace {

using machine::Progress;

// A loop that only looks like waiting ends by itself.
constexpr int kMostStalls = 1000;

bool reads_clock(const ir::Op& op) {
  const auto* read = std::get_if<ir::ReadSpecial>(&op);
  return read && (read->special == ir::Special::Clock || read->special == ir::Special::GlobalTimer);
}

struct Finally {
  std::function<void()> action;
  ~Finally() { action(); }
};

}  // namespace

Comparison::Comparison(machine::Machine& machine, Twin& twin, device::Launch& launch)
    : machine_(machine),
      twin_(twin),
      launch_(launch),
      mirror_(twin.mirror(launch.grid->launch())),
      clock_(machine.clock),
      ptx_(machine.memory),
      sass_(machine.memory) {
  ptx_fault_ = run_and_undo(mirror_, ptx_);
  launch.grid->attach(sass_);
}

// Leaves no trace in the machine. Returns the run's fault, if it has one.
std::optional<report::Finding> Comparison::run_and_undo(const machine::Launch& launch,
                                                        Effects& effects,
                                                        machine::Observer* observer) {
  const std::string printed = machine_.output.take();
  const u64 clock = std::exchange(machine_.clock, clock_);
  machine::Grid grid(machine_, launch);
  grid.attach(effects);
  if (observer) grid.attach(*observer);
  Progress progress = Progress::Stalled;
  for (int i = 0; i < kMostStalls && progress == Progress::Stalled; ++i) progress = grid.advance();

  effects.undo();
  machine_.clock = clock;
  machine_.output.take();
  machine_.output.append(printed);

  if (progress == Progress::Stalled) throw Error("it waits for the host or for another kernel");
  const std::optional<machine::Fault>& fault = grid.fault();
  if (!fault) return std::nullopt;
  if (fault->kind == machine::Fault::Kind::InvalidCall) {
    throw Error("it calls through a pointer that only the SASS can use");
  }
  const machine::Thread thread = machine::Thread::at_fault(grid);
  const std::string& instruction = thread.call_stack().front().pc->text;
  if (fault->kind == machine::Fault::Kind::Unsupported) {
    throw Error("cannot run `{}`: {}", instruction, fault->detail);
  }
  return checks::finding_at(report::Kind::Mismatch,
                            fmt::format("only the PTX faults, when `{}` is run", instruction),
                            thread, launch_);
}

std::optional<report::Finding> Comparison::conclude() {
  if (launch_.grid->finished_blocks() != mirror_.grid.volume()) throw Error("it did not finish");
  if (ptx_fault_) return ptx_fault_;

  sass_.undo();
  const Finally redo{[&] { sass_.redo(); }};
  std::optional<report::Finding> finding = explain(differences(ptx_, sass_));
  if (!finding || finding->severity != report::Severity::Error) return finding;
  if (has_op(*mirror_.kernel, reads_clock)) {
    throw Error("it reads the clock, and the two take different times");
  }
  if (depends_on_order()) throw Error("its results depend on the order in which threads run");
  return finding;
}

// The PTX goes first, since its stores say more about their types.
std::optional<report::Finding> Comparison::explain(Differences differences) {
  std::optional<report::Finding> worst;
  for (const machine::Launch* launch : {&std::as_const(mirror_), &launch_.grid->launch()}) {
    if (differences.empty()) break;
    Effects again(machine_.memory);
    Blame blame(launch_, twin_, ptx_, sass_, differences);
    run_and_undo(*launch, again, &blame);
    const std::optional<report::Finding> finding = blame.worst();
    if (finding && finding->severity == report::Severity::Error) return finding;
    if (!worst) worst = finding;
  }
  if (!differences.empty()) throw Error("its memory changed while it ran");
  return worst;
}

// The two differ in length, so their warps take turns at different points. That proves nothing
// if another order changes the results anyway.
bool Comparison::depends_on_order() {
  const std::optional<u64> seed = machine_.settings.seed;
  machine_.settings.seed = seed.value_or(0) + 1;
  const Finally restore{[&] { machine_.settings.seed = seed; }};
  Effects reordered(machine_.memory);
  run_and_undo(mirror_, reordered);
  return !differences(ptx_, reordered).empty();
}

}  // namespace margay::compare
