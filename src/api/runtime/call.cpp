#include "api/runtime/call.h"

#include "api/startup.h"
#include "support/log.h"

namespace margay::api::runtime {
namespace {

void check_preconditions(device::Device& device, Needs needs) {
  if (needs == Needs::Nothing) return;
  if (was_forked_in_use()) {
    throw Refusal(Status::NotInitialized, "this process was forked after its parent had used CUDA");
  }
  begin_use();
  if (needs != Needs::HealthyDevice) return;
  if (device::Engine::is_in_host_call()) {
    throw Refusal(Status::NotPermitted, "a stream's host function may not call CUDA");
  }
  device.throw_if_fault_noticed();
}

cudaError_t fail(const Call& call, const Refusal& refusal) {
  // CUDA 13 no longer tells a launch's bad shape from any other bad value.
  const bool merged = refusal.status == Status::InvalidConfiguration && !this_thread.dialect.cuda12;
  const auto error = static_cast<cudaError_t>(merged ? Status::InvalidValue : refusal.status);
  if (!refusal.reason.empty()) {
    call.device.tell(
        &device::Listener::call_failed,
        device::FailedCall{call.caller(), refusal, cudaGetErrorName(error), call.unseen});
  }
  return this_thread.last_error = error;
}

}  // namespace

void Preferences::set(Kind kind, int which, u64 value) {
  const std::scoped_lock lock(mutex_);
  values_[{kind, which}] = value;
}

u64 Preferences::get(Kind kind, int which, u64 initial) const {
  const std::scoped_lock lock(mutex_);
  const auto found = values_.find({kind, which});
  return found == values_.end() ? initial : found->second;
}

void Preferences::clear() {
  const std::scoped_lock lock(mutex_);
  values_.clear();
}

Runtime& the_runtime() {
  static auto& runtime = *new Runtime{the_device()};
  return runtime;
}

std::shared_ptr<device::Stream> Call::stream(cudaStream_t handle) const {
  if (!handle)
    handle = this_thread.dialect.per_thread_stream ? cudaStreamPerThread : cudaStreamLegacy;
  if (handle == cudaStreamLegacy) return device.engine().legacy_stream();
  if (handle != cudaStreamPerThread) return runtime.streams.at(handle);

  // Only the handle is the thread's: exit handlers run after its variables have been destroyed.
  thread_local cudaStream_t own = nullptr;
  if (!own)
    own = runtime.thread_streams.add(device.engine().create_stream(device::Stream::Kind::Blocking));
  return runtime.thread_streams.at(own);
}

device::Function& Call::function(const void* stub) const {
  if (const std::optional<Symbol> kernel = runtime.registry.kernel(stub)) {
    return kernel->module->function(kernel->name);
  }
  throw Refusal(
      stub && !this_thread.dialect.cuda12 ? Status::InvalidHandle : Status::InvalidFunction,
      "{} is not a __global__ function", stub);
}

cudaError_t dispatch(const char* name, Needs needs, cudaError_t (*run)(const void*, Call&),
                     const void* body) {
  try {
    Runtime& runtime = the_runtime();
    Call call{runtime, runtime.device, name};
    try {
      check_preconditions(runtime.device, needs);
      return run(body, call);
    } catch (const Refusal& refusal) {
      return fail(call, refusal);
    }
  } catch (const std::exception& error) {
    give_up(error.what());
  }
}

void require(bool condition, std::string_view otherwise) {
  if (!condition) throw Refusal(Status::InvalidValue, "{}", otherwise);
}

void require_flags(u32 flags, u32 known) {
  if (flags & ~known) throw Refusal(Status::InvalidValue, "{:#x} is not a flag", flags & ~known);
}

void require_device(int ordinal) {
  if (ordinal != 0) throw Refusal(Status::InvalidDevice, "there is no device {}, only 0", ordinal);
}

}  // namespace margay::api::runtime
