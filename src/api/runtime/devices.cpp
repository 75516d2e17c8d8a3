// Choosing, synchronising and resetting the device; its limits and flags; versions.

#include "api/runtime/call.h"

using namespace margay;
using namespace margay::api::runtime;
using Preference = Preferences::Kind;

namespace {

constexpr int kDriverVersion = std::max(CUDART_VERSION, 13000);
constexpr int kCuda12Version = 12090;
constexpr u64 kLargestStack = 512 << 10;
constexpr int kSharedSizeLimit = 7;  // The headers have no name for it.

// As an H100 has them at first.
u64 initial_limit(device::Device& device, int limit) {
  switch (limit) {
    case cudaLimitStackSize: return machine::Settings().stack_limit;
    case cudaLimitPrintfFifoSize: return 8'650'752;
    case cudaLimitMallocHeapSize: return device.machine().heap.limit();
    case cudaLimitDevRuntimeSyncDepth:
      throw Refusal(Status::UnsupportedLimit, "this device has no such limit");
    case cudaLimitDevRuntimePendingLaunchCount: return 2048;
    case cudaLimitMaxL2FetchGranularity: return 64;
    case cudaLimitPersistingL2CacheSize: return 9'830'400;
    case kSharedSizeLimit: return device.description().most_shared_bytes_per_block;
    default: throw Refusal(Status::InvalidValue, "{} is not a limit", limit);
  }
}

void set_flags(Call& call, unsigned flags) {
  require_flags(flags, 0xff);
  call.runtime.preferences.set(Preference::DeviceFlags, 0, flags);
}

}  // namespace

cudaError_t cudaGetDeviceCount(int* count) {
  return answer([&](Call&) { required(count) = 1; });
}

cudaError_t cudaGetDevice(int* ordinal) {
  return answer([&](Call&) { required(ordinal) = 0; });
}

cudaError_t cudaSetDevice(int ordinal) {
  return answer([&](Call&) { require_device(ordinal); });
}

cudaError_t cudaChooseDevice(int* ordinal, const cudaDeviceProp* wanted) {
  return answer([&](Call&) {
    required(wanted);
    required(ordinal) = 0;
  });
}

cudaError_t cudaInitDevice(int ordinal, unsigned device_flags, unsigned flags) {
  return answer([&](Call& call) {
    require_device(ordinal);
    if (flags & cudaInitDeviceFlagsAreValid) set_flags(call, device_flags);
  });
}

cudaError_t cudaSetDeviceFlags(unsigned flags) {
  return answer([&](Call& call) { set_flags(call, flags); });
}

cudaError_t cudaGetDeviceFlags(unsigned* flags) {
  return answer([&](Call& call) {
    required(flags) =
        call.runtime.preferences.get(Preference::DeviceFlags, 0, 0) | cudaDeviceMapHost;
  });
}

cudaError_t cudaDeviceSynchronize() {
  return serve([](Call& call) { call.device.synchronize(); });
}

cudaError_t cudaDeviceReset() {
  return answer([](Call& call) {
    call.device.reset(HostTrace::capture());
    Runtime& runtime = call.runtime;
    runtime.preferences.clear();
    runtime.streams.clear();
    runtime.events.clear();
    runtime.graphs.clear();
    runtime.instances.clear();
    runtime.registry.rebind_managed_variables();
  });
}

cudaError_t cudaDeviceGetLimit(size_t* value, cudaLimit limit) {
  return serve([&](Call& call) {
    required(value) =
        call.runtime.preferences.get(Preference::Limit, limit, initial_limit(call.device, limit));
  });
}

cudaError_t cudaDeviceSetLimit(cudaLimit limit, size_t value) {
  return serve([&](Call& call) {
    initial_limit(call.device, limit);
    machine::Machine& machine = call.device.machine();
    if (limit == cudaLimitStackSize) {
      require(value <= kLargestStack, "a thread's stack is at most 512 KiB");
      value = align_up(value, 16);
      call.device.run_when_idle({[&] { machine.settings.stack_limit = value; }});
    } else if (limit == cudaLimitMallocHeapSize) {
      call.device.synchronize();
      require(machine.heap.set_limit(value), "a kernel has used the heap already");
    }
    call.runtime.preferences.set(Preference::Limit, limit, value);
  });
}

cudaError_t cudaDeviceSetCacheConfig(cudaFuncCache config) {
  return serve(
      [&](Call& call) { call.runtime.preferences.set(Preference::CacheConfig, 0, config); });
}

cudaError_t cudaDeviceGetCacheConfig(cudaFuncCache* config) {
  return serve([&](Call& call) {
    required(config) = static_cast<cudaFuncCache>(
        call.runtime.preferences.get(Preference::CacheConfig, 0, cudaFuncCachePreferNone));
  });
}

// No GPU since Kepler has had a choice of bank size.
cudaError_t cudaDeviceSetSharedMemConfig(cudaSharedMemConfig /*config*/) {
  return serve([](Call&) {});
}

cudaError_t cudaDeviceCanAccessPeer(int* can, int ordinal, int peer) {
  return answer([&](Call&) {
    require_device(ordinal);
    require_device(peer);
    required(can) = 0;
  });
}

cudaError_t cudaDeviceEnablePeerAccess(int peer, unsigned /*flags*/) {
  return serve([&](Call&) {
    require_device(peer);
    throw Refusal(Status::PeerAccessUnsupported, "a device is not its own peer");
  });
}

cudaError_t cudaDeviceDisablePeerAccess(int peer) {
  return serve([&](Call&) {
    require_device(peer);
    throw Refusal(Status::PeerAccessNotEnabled, "a device is not its own peer");
  });
}

cudaError_t cudaDriverGetVersion(int* version) {
  return serve([&](Call&) { required(version) = kDriverVersion; }, Needs::Nothing);
}

cudaError_t cudaRuntimeGetVersion(int* version) {
  return serve(
      [&](Call&) {
        required(version) = this_thread.dialect.cuda12 ? kCuda12Version : kDriverVersion;
      },
      Needs::Nothing);
}

// With no profiler attached, these have no effect on hardware either.
cudaError_t start_profiler() MARGAY_EXPORT_AS("cudaProfilerStart");
cudaError_t start_profiler() { return cudaSuccess; }
cudaError_t stop_profiler() MARGAY_EXPORT_AS("cudaProfilerStop");
cudaError_t stop_profiler() { return cudaSuccess; }
