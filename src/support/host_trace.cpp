#include "support/host_trace.h"

#include <unwind.h>

// The linker's bounds of the object that this code is in.
extern "C" [[gnu::visibility("hidden")]] const char own_start[] __asm__("__ehdr_start");
extern "C" [[gnu::visibility("hidden")]] const char own_end[] __asm__("_end");

namespace margay {
namespace {

bool is_own(std::uintptr_t address) {
  return reinterpret_cast<std::uintptr_t>(own_start) <= address &&
         address < reinterpret_cast<std::uintptr_t>(own_end);
}

_Unwind_Reason_Code add_frame(_Unwind_Context* context, void* argument) {
  HostTrace& trace = *static_cast<HostTrace*>(argument);
  const std::uintptr_t address = _Unwind_GetIP(context);
  if (address != 0 && !is_own(address)) trace.return_addresses[trace.depth++] = address;
  return trace.depth == HostTrace::kMaxDepth ? _URC_END_OF_STACK : _URC_NO_REASON;
}

}  // namespace

HostTrace HostTrace::capture() {
  HostTrace trace;
  _Unwind_Backtrace(add_frame, &trace);
  return trace;
}

}  // namespace margay
