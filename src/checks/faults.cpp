// Explains why a launch failed. The machine finds the faults; this is on even with --check=none.

#include <unistd.h>

#include <bit>

#include "checks/checkers.h"
#include "checks/deadlock.h"
#include "checks/places.h"
#include "support/demangle.h"
#include "support/log.h"

namespace margay::checks {
namespace {

using machine::Fault;
using machine::Thread;
using report::Finding;
using report::Kind;

std::string_view name_of(machine::AccessKind kind) {
  switch (kind) {
    case machine::AccessKind::Read: return "read";
    case machine::AccessKind::Write: return "write";
    case machine::AccessKind::Atomic: return "atomic update";
  }
  return {};
}

Kind kind_of(const Fault& fault, const machine::Memory& memory) {
  switch (fault.kind) {
    case Fault::Kind::OutOfBounds:
    case Fault::Kind::InvalidAddress:
      if (fault.access && ir::window_of(fault.access->space) == 0) {
        return kind_of_miss(memory, fault.access->address);
      }
      return fault.kind == Fault::Kind::OutOfBounds ? Kind::OutOfBounds : Kind::InvalidAddress;
    case Fault::Kind::UseAfterFree: return Kind::UseAfterFree;
    case Fault::Kind::Misaligned: return Kind::Misaligned;
    case Fault::Kind::InvalidFree: return Kind::InvalidFree;
    case Fault::Kind::InvalidBarrier: return Kind::Barrier;
    case Fault::Kind::StackOverflow: return Kind::StackOverflow;
    case Fault::Kind::Assert: return Kind::Assert;
    case Fault::Kind::Trap: return Kind::Trap;
    default: return Kind::InvalidAddress;
  }
}

std::string action_of(const Fault& fault) {
  switch (fault.kind) {
    case Fault::Kind::Assert:
      return fmt::format("`{}` was found false", fault.assertion->expression);
    case Fault::Kind::Trap: return "a trap";
    case Fault::Kind::InvalidFree: return "a free of what malloc did not give, or has had back,";
    case Fault::Kind::InvalidCall: return "a bad call or jump";
    case Fault::Kind::InvalidBarrier: return "a bad barrier";
    case Fault::Kind::StackOverflow: return "a call that overflows the stack";
    default: break;
  }
  const Fault::BadAccess& access = fault.access.value();
  const std::string space = access.space == ir::Space::Global
                                ? ""
                                : fmt::format("{} address ", ir::name_of(access.space));
  return fmt::format("{} of {} at {}{:#x}", name_of(access.kind), count_of(access.bytes, "byte"),
                     space, access.address);
}

// The shared array that an address is nearest to; empty if the kernel has none.
std::string shared_neighbour(const machine::Launch& launch, const ir::Module& module, u64 address) {
  const machine::Kernel& kernel = *launch.kernel;
  if (launch.dynamic_shared_bytes != 0 && address >= kernel.dynamic_shared_address) {
    return fmt::format("the launch's {} of dynamic shared memory",
                       count_of(launch.dynamic_shared_bytes, "byte"));
  }
  std::optional<ir::VariableId> nearest;
  const auto distance = [&](ir::VariableId id) {
    return std::abs(static_cast<s64>(static_cast<s32>(address)) -
                    static_cast<s64>(kernel.addresses[id]));
  };
  for (const ir::VariableId id : kernel.shared_variables) {
    if (!nearest || distance(id) < distance(*nearest)) nearest = id;
  }
  if (!nearest) return "";
  const ir::Variable& variable = module.variables[*nearest];
  return variable.dynamic
             ? fmt::format("{}, for which the launch gave {}", demangle(variable.name),
                           count_of(launch.dynamic_shared_bytes, "byte"))
             : fmt::format("{}, of {}", demangle(variable.name), count_of(variable.size, "byte"));
}

void explain_window(Finding& finding, const Fault::BadAccess& access,
                    const device::Launch& launch) {
  finding.address = access.address;
  const std::string_view owner = access.space == ir::Space::Shared  ? "the block's"
                                 : access.space == ir::Space::Local ? "the thread's"
                                                                    : "the launch's";
  // These addresses have 32 bits, so a negative index gives a huge one.
  constexpr u64 kWrap = u64{1} << 32;
  const u64 bias = access.address >= kWrap / 2 ? kWrap : 0;
  const u64 size = access.valid_end - access.valid_begin;
  finding.notes.push_back({fmt::format(
      "{:#x} {} {} {} of {} memory", access.address,
      relation(access.address, access.bytes, access.valid_begin + bias, access.valid_end + bias),
      owner, count_of(size, "byte"), ir::name_of(access.space))});
  if (access.space != ir::Space::Shared) return;
  const std::string neighbour = shared_neighbour(
      launch.grid->launch(), launch.function.module.program().module(), access.address);
  if (!neighbour.empty()) finding.notes.push_back({"the nearest array is " + neighbour});
}

void explain_access(Finding& finding, const Fault& fault, const device::Launch& launch) {
  const Fault::BadAccess& access = *fault.access;
  if (fault.kind == Fault::Kind::Misaligned) {
    finding.notes.push_back({fmt::format("the address must be a multiple of {}, and is {} past one",
                                         access.bytes, access.address % access.bytes)});
  } else if (fault.kind == Fault::Kind::ReadOnly) {
    finding.notes.push_back({"kernels may only read this memory"});
  }
  if (ir::window_of(access.space) == 0) {
    explain_address(finding, launch.grid->machine().memory, access.address, access.bytes);
  } else if (fault.kind == Fault::Kind::Misaligned || fault.kind == Fault::Kind::ReadOnly) {
    finding.address = access.address;
  } else {
    explain_window(finding, access, launch);
  }
}

// In the form that hardware uses, which scripts look for.
void print_assertion(const Fault& fault, const Thread& first) {
  const Fault::Assertion& assertion = *fault.assertion;
  const Dim3 block = first.block.position;
  for (const u32 lane : machine::EachLane(fault.lanes)) {
    const Dim3 thread = Thread{first.grid, first.block, first.warp, lane}.position();
    write_all(STDERR_FILENO,
              report::printable(fmt::format(
                  "{}:{}: {}: block: [{},{},{}], thread: [{},{},{}] Assertion `{}` failed.",
                  assertion.file, assertion.line, assertion.function, block.x, block.y, block.z,
                  thread.x, thread.y, thread.z, assertion.expression)) +
                  '\n');
  }
}

Finding explain(const Fault& fault, device::Launch& launch) {
  const Thread thread = Thread::at_fault(*launch.grid);
  Finding finding =
      finding_at(kind_of(fault, launch.grid->machine().memory), action_of(fault), thread, launch);
  if (fault.assertion) {
    print_assertion(fault, thread);
    // An assertion knows its line even where the code has no line information.
    if (report::Frame& top = finding.frames.front(); top.file.empty()) {
      top.file = fault.assertion->file;
      top.line = fault.assertion->line;
    }
  }
  if (!fault.detail.empty()) finding.notes.push_back({fault.detail});
  if (fault.kind == Fault::Kind::StackOverflow) {
    finding.notes.push_back({"cudaDeviceSetLimit(cudaLimitStackSize, bytes) gives a larger stack"});
  }
  if (fault.access) explain_access(finding, fault, launch);
  if (const u32 others = std::popcount(fault.lanes) - 1; others != 0) {
    finding.notes.push_back(
        {fmt::format("{} of the warp failed here too", count_of(others, "other thread"))});
  }
  finding.notes.push_back(launch_note(launch));
  if (finding.frames.front().file.empty()) {
    finding.notes.push_back({"build with -lineinfo or -G to see the kernel's source lines"});
  }
  return finding;
}

class FaultExplainer final : public device::Listener {
 public:
  void launch_failed(device::Launch& launch) override {
    const std::optional<Fault>& fault = launch.grid->fault();
    launch.finding = fault && fault->kind != Fault::Kind::Deadlock ? explain(*fault, launch)
                                                                   : explain_deadlock(launch);
    report::publish(*launch.finding);
  }
};

}  // namespace

void explain_faults(device::Device& device) { device.add_listener(*new FaultExplainer); }

}  // namespace margay::checks
