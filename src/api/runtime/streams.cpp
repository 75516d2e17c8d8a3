// Streams, host functions and events.

#include <algorithm>

#include "api/runtime/call.h"
#include "support/error.h"

using namespace margay;
using namespace margay::api::runtime;
using device::Stream;

namespace {

constexpr int kLeastPriority = 0;
constexpr int kGreatestPriority = -5;

void create_stream(Call& call, cudaStream_t* handle, unsigned flags, int priority) {
  require_flags(flags, cudaStreamNonBlocking);
  required(handle) = call.runtime.streams.add(
      call.device.engine().create_stream(flags ? Stream::Kind::NonBlocking : Stream::Kind::Blocking,
                                         std::clamp(priority, kGreatestPriority, kLeastPriority)));
}

void call_host(Call& call, cudaStream_t stream, device::HostCall function) {
  call.device.streams().submit(*call.stream(stream), std::move(function), call.caller());
}

void create_event(Call& call, cudaEvent_t* handle, unsigned flags) {
  require_flags(flags, cudaEventBlockingSync | cudaEventDisableTiming | cudaEventInterprocess);
  auto event = std::make_shared<device::Event>();
  event->timed = !(flags & cudaEventDisableTiming);
  required(handle) = call.runtime.events.add(std::move(event));
}

void record(Call& call, cudaEvent_t event, cudaStream_t stream) {
  call.device.streams().record(*call.runtime.events.at(event), *call.stream(stream));
}

void refuse_external_event(const Call& call, unsigned flags) {
  require_flags(flags, cudaEventRecordExternal);
  if (flags)
    throw Error("{} with an event that is external to a graph is not supported", call.name);
}

cudaError_t readiness(bool ready) { return ready ? cudaSuccess : cudaErrorNotReady; }

}  // namespace

cudaError_t cudaStreamCreate(cudaStream_t* stream) {
  return serve([&](Call& call) { create_stream(call, stream, 0, 0); });
}

cudaError_t cudaStreamCreateWithFlags(cudaStream_t* stream, unsigned flags) {
  return serve([&](Call& call) { create_stream(call, stream, flags, 0); });
}

cudaError_t cudaStreamCreateWithPriority(cudaStream_t* stream, unsigned flags, int priority) {
  return serve([&](Call& call) { create_stream(call, stream, flags, priority); });
}

cudaError_t cudaStreamDestroy(cudaStream_t stream) {
  return serve([&](Call& call) { call.runtime.streams.remove(stream); });
}

cudaError_t cudaDeviceGetStreamPriorityRange(int* least, int* greatest) {
  return serve([&](Call&) {
    if (least) *least = kLeastPriority;
    if (greatest) *greatest = kGreatestPriority;
  });
}

cudaError_t cudaStreamGetFlags(cudaStream_t stream, unsigned* flags) {
  return serve([&](Call& call) {
    required(flags) =
        call.stream(stream)->kind == Stream::Kind::NonBlocking ? cudaStreamNonBlocking : 0;
  });
}

cudaError_t cudaStreamGetPriority(cudaStream_t stream, int* priority) {
  return serve([&](Call& call) { required(priority) = call.stream(stream)->priority; });
}

cudaError_t cudaStreamGetId(cudaStream_t stream, unsigned long long* id) {
  return serve([&](Call& call) { required(id) = call.stream(stream)->id; });
}

cudaError_t cudaStreamSynchronize(cudaStream_t stream) {
  return serve([&](Call& call) { call.device.streams().synchronize(*call.stream(stream)); });
}

cudaError_t cudaStreamQuery(cudaStream_t stream) {
  return serve(
      [&](Call& call) { return readiness(call.device.streams().is_idle(*call.stream(stream))); });
}

cudaError_t cudaStreamWaitEvent(cudaStream_t stream, cudaEvent_t event, unsigned flags) {
  return serve([&](Call& call) {
    refuse_external_event(call, flags);
    call.device.streams().make_wait(*call.stream(stream), *call.runtime.events.at(event));
  });
}

cudaError_t cudaLaunchHostFunc(cudaStream_t stream, cudaHostFn_t function, void* data) {
  return serve([&](Call& call) {
    require(function, "the function is null");
    call_host(call, stream, {[function, data] { function(data); }});
  });
}

cudaError_t cudaStreamAddCallback(cudaStream_t stream, cudaStreamCallback_t callback, void* data,
                                  unsigned flags) {
  return serve([&](Call& call) {
    require(callback, "the function is null");
    require_flags(flags, 0);
    const device::Engine& engine = call.device.engine();
    const auto tell = [=, &engine] {
      callback(stream, static_cast<cudaError_t>(engine.fault()), data);
    };
    call_host(call, stream, {.function = tell, .even_after_fault = true});
  });
}

cudaError_t cudaEventCreate(cudaEvent_t* event) {
  return serve([&](Call& call) { create_event(call, event, 0); });
}

cudaError_t cudaEventCreateWithFlags(cudaEvent_t* event, unsigned flags) {
  return serve([&](Call& call) { create_event(call, event, flags); });
}

cudaError_t cudaEventDestroy(cudaEvent_t event) {
  return serve([&](Call& call) { call.runtime.events.remove(event); });
}

cudaError_t cudaEventRecord(cudaEvent_t event, cudaStream_t stream) {
  return serve([&](Call& call) { record(call, event, stream); });
}

cudaError_t cudaEventRecordWithFlags(cudaEvent_t event, cudaStream_t stream, unsigned flags) {
  return serve([&](Call& call) {
    refuse_external_event(call, flags);
    record(call, event, stream);
  });
}

cudaError_t cudaEventSynchronize(cudaEvent_t event) {
  return serve(
      [&](Call& call) { call.device.streams().synchronize(*call.runtime.events.at(event)); });
}

cudaError_t cudaEventQuery(cudaEvent_t event) {
  return serve([&](Call& call) {
    return readiness(call.device.streams().has_happened(*call.runtime.events.at(event)));
  });
}

cudaError_t cudaEventElapsedTime(float* milliseconds, cudaEvent_t start, cudaEvent_t end) {
  return serve([&](Call& call) {
    auto& events = call.runtime.events;
    const std::optional<float> elapsed =
        call.device.streams().milliseconds_between(*events.at(start), *events.at(end));
    if (elapsed) required(milliseconds) = *elapsed;
    return readiness(elapsed.has_value());
  });
}
