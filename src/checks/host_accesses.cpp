// The host's use of a device pointer. Device addresses are inaccessible in the process, so that is
// a segmentation fault, which is explained and then takes its usual course.

#include <ucontext.h>

#include <algorithm>
#include <csignal>

#include "checks/checkers.h"
#include "checks/places.h"

namespace margay::checks {
namespace {

const machine::Memory* memory = nullptr;
struct sigaction previous;

// Leaves out the signal's own frames. The first that remains is no return address, but those who
// read a trace take it for one and look at the byte before.
HostTrace trace_from(const ucontext_t& context) {
#if defined(__x86_64__)
  const std::uintptr_t pc = context.uc_mcontext.gregs[REG_RIP];
#else
  const std::uintptr_t pc = context.uc_mcontext.pc;
#endif
  const HostTrace whole = HostTrace::capture();
  HostTrace trace{1, {pc + 1}};
  const auto frames = whole.frames();
  if (auto frame = std::ranges::find(frames, pc); frame != frames.end()) {
    while (++frame != frames.end()) trace.return_addresses[trace.depth++] = *frame;
  }
  return trace;
}

void explain(u64 address, const ucontext_t& context) {
  const std::optional<machine::Allocation> near = memory->nearest(address);
  const bool reachable = near && near->host_visible();
  report::Finding finding{
      .kind = reachable ? kind_of_miss(*memory, address) : report::Kind::InvalidAddress,
      .message = fmt::format("the host accessed {:#x}{}", address,
                             reachable ? "" : ", a device address; copy the data with cudaMemcpy"),
      .frames = frames_of(trace_from(context))};
  explain_address(finding, *memory, address, 1);
  report::publish(finding);
}

// Explaining is not safe in any handler at all, but it is where the program has only touched the
// wrong memory, which it does outside the allocator's locks.
void on_segmentation_fault(int signal, siginfo_t* info, void* context) {
  const u64 address = reinterpret_cast<u64>(info->si_addr);
  const bool was_sent = info->si_code <= 0;
  if (!was_sent && memory->is_device_address(address))
    explain(address, *static_cast<ucontext_t*>(context));

  if (previous.sa_handler == SIG_DFL || previous.sa_handler == SIG_IGN) {
    sigaction(signal, &previous, nullptr);  // On return the instruction faults again.
    if (was_sent) raise(signal);
  } else if (previous.sa_flags & SA_SIGINFO) {
    previous.sa_sigaction(signal, info, context);
  } else {
    previous.sa_handler(signal);
  }
}

}  // namespace

void check_host_accesses(device::Device& device) {
  memory = &device.machine().memory;
  struct sigaction action{};
  action.sa_sigaction = on_segmentation_fault;
  action.sa_flags = SA_SIGINFO | SA_ONSTACK;
  sigaction(SIGSEGV, &action, &previous);
}

}  // namespace margay::checks
