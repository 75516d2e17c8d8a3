#include "device/executor.h"

#include <chrono>

#include "device/device.h"
#include "device/transfer.h"
#include "machine/thread.h"
#include "support/error.h"
#include "support/journal.h"
#include "support/log.h"

namespace margay::device {
namespace {

using machine::Progress;
using FaultKind = machine::Fault::Kind;

// In warp instructions: a fraction of a second. Whether another stream has work by the end of a
// turn depends on the host's speed, so a run that must repeat takes far longer ones.
constexpr u64 kTurn = u64{1} << 24;
constexpr u64 kRepeatableTurn = u64{1} << 27;

Status status_of(FaultKind kind) {
  switch (kind) {
    case FaultKind::Misaligned: return Status::MisalignedAddress;
    case FaultKind::Assert: return Status::Assert;
    case FaultKind::Trap:
    case FaultKind::InvalidFree: return Status::LaunchFailed;
    case FaultKind::InvalidCall:
    case FaultKind::InvalidBarrier: return Status::IllegalInstruction;
    default: return Status::IllegalAddress;
  }
}

// Where the code of cooperative groups keeps a grid's barrier.
u64 allocate_workspace(machine::Memory& memory) {
  constexpr u64 kBytes = 8;
  const auto* workspace =
      memory.allocate(machine::Allocation::Kind::Variable, kBytes, {}, "grid workspace");
  if (!workspace) throw Error("the host has no memory left for a cooperative launch");
  return workspace->address;
}

Error unsupported(Launch& launch) {
  const machine::Thread thread = machine::Thread::at_fault(*launch.grid);
  const machine::SourceFrame top = thread.backtrace().front();
  const std::string place = top.file.empty() ? "" : fmt::format(" at {}:{}", top.file, top.line);
  return Error("{}", report::printable(fmt::format("cannot run `{}` in kernel {}{}: {}",
                                                   top.physical.pc->text, launch.function.name,
                                                   place, launch.grid->fault()->detail)));
}

}  // namespace

Progress Launch::advance() {
  const auto start = std::chrono::steady_clock::now();
  const Progress progress = grid->advance(turn_length);
  const std::chrono::nanoseconds spent = std::chrono::steady_clock::now() - start;
  journal::stats().kernel_nanoseconds += spent.count();
  return progress;
}

Executor::Outcome Executor::run(Operation& operation, u64 stream) {
  Work& work = operation.work;
  if (const auto* chore = std::get_if<Chore>(&work)) {
    if (chore->function) chore->function();
  } else if (fault != Status::Success) {
    if (operation.launch) end(*operation.launch);
  } else if (auto* call = std::get_if<KernelCall>(&work)) {
    if (const Outcome outcome = run_kernel(operation, *call, stream); outcome != Outcome::Done) {
      return outcome;
    }
  } else if (const auto* copy = std::get_if<Copy>(&work)) {
    transfer(*copy, &Listener::copied, operation.caller, stream);
  } else if (const auto* fill = std::get_if<Fill>(&work)) {
    transfer(*fill, &Listener::filled, operation.caller, stream);
  }
  operation.launch.reset();
  return Outcome::Done;
}

template <class Transfer, class Event>
void Executor::transfer(const Transfer& work, Event done, const Caller& caller, u64 stream) {
  try {
    perform(work, device_.machine().memory);
    device_.tell(done, work, caller, stream);
  } catch (const Refusal& refusal) {
    device_.tell(&Listener::call_failed, FailedCall{caller, refusal});
    fault = Status::IllegalAddress;
  }
}

Executor::Outcome Executor::run_kernel(Operation& operation, KernelCall& call, u64 stream) {
  if (!operation.launch) operation.launch = start(call, operation.caller, stream);
  Launch& launch = *operation.launch;

  Supervisor* supervisor = device_.supervisor();
  switch (supervisor ? supervisor->advance(launch) : launch.advance()) {
    case Progress::Paused:
    case Progress::Stopped: return Outcome::Unfinished;
    case Progress::Stalled:
      return operation.stalls.only_repeats(*launch.grid) ? Outcome::Stalled : Outcome::Unfinished;
    case Progress::Finished: end(launch); break;
    case Progress::Faulted: {
      const FaultKind kind = launch.grid->fault()->kind;
      if (kind == FaultKind::Deadlock) end_in_deadlock(std::array{&launch});
      if (kind == FaultKind::Unsupported) {
        end(launch);
        device_.flush_output();
        throw unsupported(launch);
      }
      fail(launch);
      fault = status_of(kind);
    }
  }
  return Outcome::Done;
}

std::unique_ptr<Launch> Executor::start(KernelCall& call, const Caller& caller, u64 stream) {
  const Function& function = *call.function;
  const u64 id = call.launch.id = ++launches_;
  if (call.cooperative) call.launch.grid_workspace = allocate_workspace(device_.machine().memory);
  const u64 match_number = function.matches ? ++matches_ : 0;
  std::unique_ptr<Launch> launch(new Launch{
      .function = function,
      .caller = caller,
      .stream = stream,
      .id = id,
      .selected = function.matches && device_.options().launches.contains(match_number),
      .match_number = match_number,
      .turn_length = device_.must_repeat() ? kRepeatableTurn : kTurn,
      .grid = std::make_unique<machine::Grid>(device_.machine(), std::move(call.launch))});

  journal::LiveStats& stats = journal::stats();
  ++stats.launches;
  ++(function.module.program().module().isa == ir::Isa::Ptx ? stats.ptx_launches
                                                            : stats.sass_launches);
  device_.tell(&Listener::launch_started, *launch);
  return launch;
}

void Executor::fail(Launch& launch) {
  device_.tell(&Listener::launch_failed, launch);
  if (device_.supervisor() && launch.finding) {
    device_.supervisor()->faulted(launch, *launch.finding);
  }
  end(launch);
}

void Executor::end(Launch& launch) {
  const machine::Counts counts = launch.grid->counts();
  journal::LiveStats& stats = journal::stats();
  stats.warp_instructions += counts.warp_instructions;
  stats.thread_instructions += counts.thread_instructions;
  device_.tell(&Listener::launch_ended, launch);

  machine::Memory& memory = device_.machine().memory;
  if (const u64 workspace = launch.grid->launch().grid_workspace)
    memory.free(*memory.find(workspace));
}

void Executor::end_in_deadlock(std::span<Launch* const> launches) {
  device_.flush_output();
  for (Launch* launch : launches) fail(*launch);
  end_process(kExitFoundError);
}

}  // namespace margay::device
