#pragma once

// What these headers declare, and this folder defines, is exported.
#pragma GCC visibility push(default)
#include <cuda_runtime_api.h>
#pragma GCC visibility pop

#include <map>
#include <memory>
#include <type_traits>

#include "api/handles.h"
#include "api/runtime/registry.h"
#include "device/device.h"

// For an entry point that the headers do not declare, or declare otherwise in CUDA 12 than in 13.
#define MARGAY_EXPORT_AS(name) __asm__(name) __attribute__((visibility("default")))

namespace margay::api::runtime {

using device::Refusal;
using device::Status;

// What the name that a function was called by says about its caller; see variants.cpp.
struct Dialect {
  bool per_thread_stream = false;  // The null stream is the thread's own.
  bool cuda12 = false;
};

struct ThreadState {
  Dialect dialect;
  cudaError_t last_error = cudaSuccess;
};
inline thread_local ThreadState this_thread;

struct GraphInstance {
  device::Graph graph;
  std::mutex mutex;
  device::Point latest_launch;
};

// Values that the program sets and may read back, but which change nothing here.
class Preferences {
 public:
  enum class Kind : u8 { DeviceFlags, CacheConfig, Limit, PoolAttribute };

  void set(Kind kind, int which, u64 value);
  u64 get(Kind kind, int which, u64 initial) const;
  void clear();

 private:
  mutable std::mutex mutex_;
  std::map<std::pair<Kind, int>, u64> values_;
};

// What the runtime API adds to the device.
struct Runtime {
  device::Device& device;
  Registry registry;
  Preferences preferences;
  Handles<cudaStream_t, device::Stream> streams{"a stream"};
  Handles<cudaStream_t, device::Stream> thread_streams{"a stream"};  // These outlive a reset.
  Handles<cudaEvent_t, device::Event> events{"an event"};
  Handles<cudaGraph_t, device::Graph> graphs{"a graph", Status::InvalidValue};
  Handles<cudaGraphExec_t, GraphInstance> instances{"an instantiated graph", Status::InvalidValue};
};
Runtime& the_runtime();

// One call in progress.
struct Call {
  Runtime& runtime;
  device::Device& device;
  std::string_view name;
  bool unseen = false;  // The program is not given its status.

  device::Caller caller() const { return {name, HostTrace::capture()}; }
  std::shared_ptr<device::Stream> stream(cudaStream_t handle) const;
  device::Function& function(const void* stub) const;
};

enum class Needs : u8 { Nothing, Device, HealthyDevice };

// Runs the body of an entry point, which returns nothing or a status that is no failure, such as
// NotReady. A Refusal becomes the call's result and the thread's last error.
cudaError_t dispatch(const char* name, Needs needs, cudaError_t (*run)(const void*, Call&),
                     const void* body);

template <class Body>
cudaError_t serve(const Body& body, Needs needs = Needs::HealthyDevice,
                  const char* name = __builtin_FUNCTION()) {
  const auto run = [](const void* erased, Call& call) {
    if constexpr (std::is_void_v<std::invoke_result_t<Body, Call&>>) {
      (*static_cast<const Body*>(erased))(call);
      return cudaSuccess;
    } else {
      return (*static_cast<const Body*>(erased))(call);
    }
  };
  return dispatch(name, needs, run, &body);
}

// The same, for a call that still works after a kernel's fault.
template <class Body>
cudaError_t answer(const Body& body, const char* name = __builtin_FUNCTION()) {
  return serve(body, Needs::Device, name);
}

// Each throws Refusal unless all is well.
void require(bool condition, std::string_view otherwise);
void require_flags(u32 flags, u32 known);
void require_device(int ordinal);

template <class T>
T& required(T* pointer) {
  require(pointer != nullptr, "a pointer that it needs is null");
  return *pointer;
}

inline u64 address_of(const void* pointer) { return reinterpret_cast<u64>(pointer); }
inline void* pointer_to(u64 address) { return reinterpret_cast<void*>(address); }

}  // namespace margay::api::runtime
