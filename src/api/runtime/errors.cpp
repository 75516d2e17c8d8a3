#include <algorithm>
#include <utility>

#include "api/runtime/call.h"

using namespace margay::api::runtime;

namespace {

struct ErrorText {
  int code;
  const char* name;
  const char* text;
};

constexpr ErrorText kErrors[] = {
#include "errors.inc"
};

const ErrorText& text_of(cudaError_t error) {
  static constexpr ErrorText kUnknown{0, "unrecognized error code", "unrecognized error code"};
  const auto* found = std::ranges::find(kErrors, error, &ErrorText::code);
  return found == std::end(kErrors) ? kUnknown : *found;
}

}  // namespace

const char* cudaGetErrorName(cudaError_t error) { return text_of(error).name; }
const char* cudaGetErrorString(cudaError_t error) { return text_of(error).text; }

cudaError_t cudaPeekAtLastError() {
  if (this_thread.last_error != cudaSuccess) {
    the_runtime().device.tell(&margay::device::Listener::last_error_read,
                              cudaGetErrorName(this_thread.last_error));
  }
  return this_thread.last_error;
}

cudaError_t cudaGetLastError() {
  cudaPeekAtLastError();
  return std::exchange(this_thread.last_error, cudaSuccess);
}
