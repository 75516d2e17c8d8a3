// Allocating and freeing every kind of memory, and asking about pointers.

#include "api/runtime/undeclared.h"
#include "support/error.h"

using namespace margay;
using namespace margay::api::runtime;
using device::Description;
using Kind = machine::Allocation::Kind;

namespace {

void allocate(Call& call, void** pointer, Kind kind, u64 size, u32 flags = 0) {
  call.device.streams().forbid_strict_capture();
  required(pointer) =
      pointer_to(call.device.allocator().allocate(kind, size, HostTrace::capture(), flags));
}

// Returns the pitch.
u64 allocate_rows(Call& call, void** pointer, u64 width, u64 height, u64 depth) {
  require(width <= Description::kMaxPitch, "the rows are too wide");
  const u64 pitch = align_up(width, Description::kPitchAlignment);
  u64 size = 0;
  require(
      !__builtin_mul_overflow(pitch, height, &size) && !__builtin_mul_overflow(size, depth, &size),
      "the size does not fit in 64 bits");
  allocate(call, pointer, Kind::Device, size);
  return pitch;
}

// Hardware too waits for all work that might use the memory.
void release(Call& call, Kind kind, void* pointer) {
  if (!pointer) return;
  call.device.streams().forbid_strict_capture();
  call.device.run_when_idle(
      call.device.allocator().release(kind, address_of(pointer), HostTrace::capture()));
}

const machine::Allocation* find(Call& call, const void* pointer) {
  return call.device.machine().memory.find(address_of(pointer));
}

const machine::Allocation& find_host_visible(Call& call, const void* pointer) {
  const machine::Allocation* allocation = find(call, pointer);
  require(allocation && allocation->host_visible(),
          "the pointer is not to pinned or mapped memory");
  return *allocation;
}

// ---- Stream-ordered allocation ----

cudaMemPool_t default_pool() {
  static const u64 handle = api::new_handle();
  return static_cast<cudaMemPool_t>(pointer_to(handle));
}

void require_pool(cudaMemPool_t pool) { require(pool == default_pool(), "there is no such pool"); }

std::shared_ptr<device::Stream> uncaptured_stream(Call& call, cudaStream_t handle) {
  auto stream = call.stream(handle);
  if (call.device.streams().capture_of(*stream)) {
    throw Error("{} in a stream that is being captured is not supported", call.name);
  }
  return stream;
}

// The memory is there at once, which is no later than the stream needs it.
void allocate_in_stream(Call& call, void** pointer, u64 size, cudaStream_t stream) {
  uncaptured_stream(call, stream);
  required(pointer) =
      pointer_to(call.device.allocator().allocate(Kind::Device, size, HostTrace::capture()));
}

// The threshold has 64 bits, and the three policies for reuse 32.
bool is_wide_pool_attribute(Call& call, cudaMemPoolAttr attribute) {
  if (attribute > cudaMemPoolAttrReleaseThreshold) {
    throw Error("{}: a pool's usage figures are not supported", call.name);
  }
  return attribute == cudaMemPoolAttrReleaseThreshold;
}

// ---- Hints about managed memory, which is always as near to one side as to the other ----

void require_managed(Call& call, const void* pointer, u64 size) {
  const machine::Allocation* allocation = find(call, pointer);
  require(allocation && allocation->kind == Kind::Managed &&
              allocation->contains(address_of(pointer), size),
          "the range is not managed memory");
}

cudaMemLocation location_of(int ordinal) {
  return {ordinal == cudaCpuDeviceId ? cudaMemLocationType{} : cudaMemLocationTypeDevice, ordinal};
}

void require_location(cudaMemLocation location) {
  if (location.type == cudaMemLocationTypeDevice) require_device(location.id);
}

}  // namespace

cudaError_t cudaMalloc(void** pointer, size_t size) {
  return serve([&](Call& call) { allocate(call, pointer, Kind::Device, size); });
}

cudaError_t cudaMallocPitch(void** pointer, size_t* pitch, size_t width, size_t height) {
  return serve([&](Call& call) {
    size_t& result = required(pitch);
    result = allocate_rows(call, pointer, width, height, 1);
  });
}

cudaError_t cudaMalloc3D(cudaPitchedPtr* pitched, cudaExtent extent) {
  return serve([&](Call& call) {
    cudaPitchedPtr& result = required(pitched);
    result.pitch = allocate_rows(call, &result.ptr, extent.width, extent.height, extent.depth);
    result.xsize = extent.width;
    result.ysize = extent.height;
  });
}

cudaError_t cudaMallocManaged(void** pointer, size_t size, unsigned flags) {
  return serve([&](Call& call) {
    require(flags == cudaMemAttachGlobal || flags == cudaMemAttachHost,
            "the flags must be cudaMemAttachGlobal or cudaMemAttachHost");
    allocate(call, pointer, Kind::Managed, size);
  });
}

cudaError_t cudaMallocHost(void** pointer, size_t size) {
  return serve([&](Call& call) { allocate(call, pointer, Kind::Pinned, size); });
}

cudaError_t cudaHostAlloc(void** pointer, size_t size, unsigned flags) {
  return serve([&](Call& call) {
    require_flags(flags, cudaHostAllocPortable | cudaHostAllocMapped | cudaHostAllocWriteCombined);
    allocate(call, pointer, Kind::Pinned, size, flags);
  });
}

cudaError_t cudaHostRegister(void* pointer, size_t size, unsigned flags) {
  return serve([&](Call& call) {
    require_flags(flags, cudaHostRegisterPortable | cudaHostRegisterMapped |
                             cudaHostRegisterIoMemory | cudaHostRegisterReadOnly);
    call.device.allocator().register_host_memory(pointer, size, HostTrace::capture(), flags);
  });
}

cudaError_t cudaFree(void* pointer) {
  return serve([&](Call& call) { release(call, Kind::Device, pointer); });
}

cudaError_t cudaFreeHost(void* pointer) {
  return serve([&](Call& call) { release(call, Kind::Pinned, pointer); });
}

cudaError_t cudaHostUnregister(void* pointer) {
  return serve([&](Call& call) {
    require(pointer, "the pointer is null");
    release(call, Kind::Registered, pointer);
  });
}

cudaError_t cudaMemGetInfo(size_t* available, size_t* total) {
  return serve([&](Call& call) {
    if (available) *available = call.device.allocator().available_bytes();
    if (total) *total = Description::kMemoryBytes;
  });
}

cudaError_t cudaHostGetDevicePointer(void** on_device, void* on_host, unsigned flags) {
  return serve([&](Call& call) {
    require_flags(flags, 0);
    find_host_visible(call, on_host);
    required(on_device) = on_host;
  });
}

cudaError_t cudaHostGetFlags(unsigned* flags, void* pointer) {
  return serve([&](Call& call) {
    required(flags) =
        call.device.allocator().flags_of(find_host_visible(call, pointer)) | cudaHostAllocMapped;
  });
}

cudaError_t cudaPointerGetAttributes(cudaPointerAttributes* attributes, const void* pointer) {
  return answer([&](Call& call) {
    // Field by field, since the structure is shorter in CUDA 12.
    cudaPointerAttributes& result = required(attributes);
    const machine::Allocation* allocation = find(call, pointer);
    result.type = !allocation                         ? cudaMemoryTypeUnregistered
                  : allocation->kind == Kind::Managed ? cudaMemoryTypeManaged
                  : allocation->host_visible()        ? cudaMemoryTypeHost
                                                      : cudaMemoryTypeDevice;
    result.device = allocation ? 0 : cudaInvalidDeviceId;
    result.devicePointer = allocation ? const_cast<void*>(pointer) : nullptr;
    result.hostPointer = result.type != cudaMemoryTypeDevice ? const_cast<void*>(pointer) : nullptr;
  });
}

cudaError_t cudaMallocAsync(void** pointer, size_t size, cudaStream_t stream) {
  return serve([&](Call& call) { allocate_in_stream(call, pointer, size, stream); });
}

cudaError_t cudaMallocFromPoolAsync(void** pointer, size_t size, cudaMemPool_t pool,
                                    cudaStream_t stream) {
  return serve([&](Call& call) {
    require_pool(pool);
    allocate_in_stream(call, pointer, size, stream);
  });
}

cudaError_t cudaFreeAsync(void* pointer, cudaStream_t handle) {
  return serve([&](Call& call) {
    const auto stream = uncaptured_stream(call, handle);
    if (!pointer) return;
    const device::Caller caller = call.caller();
    call.device.streams().submit(
        *stream, call.device.allocator().release(Kind::Device, address_of(pointer), caller.trace),
        caller);
  });
}

cudaError_t cudaDeviceGetDefaultMemPool(cudaMemPool_t* pool, int ordinal) {
  return serve([&](Call&) {
    require_device(ordinal);
    required(pool) = default_pool();
  });
}

cudaError_t cudaDeviceGetMemPool(cudaMemPool_t* pool, int ordinal) {
  return cudaDeviceGetDefaultMemPool(pool, ordinal);
}

cudaError_t cudaMemPoolSetAttribute(cudaMemPool_t pool, cudaMemPoolAttr attribute, void* value) {
  return serve([&](Call& call) {
    require_pool(pool);
    call.runtime.preferences.set(Preferences::Kind::PoolAttribute, attribute,
                                 is_wide_pool_attribute(call, attribute)
                                     ? required(static_cast<u64*>(value))
                                     : required(static_cast<u32*>(value)));
  });
}

cudaError_t cudaMemPoolGetAttribute(cudaMemPool_t pool, cudaMemPoolAttr attribute, void* value) {
  return serve([&](Call& call) {
    require_pool(pool);
    const Preferences& preferences = call.runtime.preferences;
    if (is_wide_pool_attribute(call, attribute)) {
      required(static_cast<u64*>(value)) =
          preferences.get(Preferences::Kind::PoolAttribute, attribute, 0);
    } else {
      required(static_cast<u32*>(value)) =
          preferences.get(Preferences::Kind::PoolAttribute, attribute, 1);
    }
  });
}

// The pool never keeps what has been freed.
cudaError_t cudaMemPoolTrimTo(cudaMemPool_t pool, size_t /*bytes_to_keep*/) {
  return serve([&](Call&) { require_pool(pool); });
}

cudaError_t cudaStreamAttachMemAsync(cudaStream_t stream, void* pointer, size_t size,
                                     unsigned flags) {
  return serve([&](Call& call) {
    require_managed(call, pointer, size);
    require(
        call.stream(stream)->kind != device::Stream::Kind::Legacy || flags != cudaMemAttachSingle,
        "memory cannot be attached to the legacy default stream alone");
  });
}

namespace margay::api::runtime {

cudaError_t prefetch(const void* pointer, size_t size, cudaMemLocation to, unsigned flags,
                     cudaStream_t stream) {
  return serve(
      [&](Call& call) {
        call.stream(stream);
        require_flags(flags, 0);
        require_location(to);
        require_managed(call, pointer, size);
      },
      Needs::HealthyDevice, "cudaMemPrefetchAsync");
}

cudaError_t prefetch_12(const void* pointer, size_t size, int to, cudaStream_t stream) {
  return prefetch(pointer, size, location_of(to), 0, stream);
}

cudaError_t advise(const void* pointer, size_t size, cudaMemoryAdvise advice,
                   cudaMemLocation where) {
  return serve(
      [&](Call& call) {
        require(advice >= cudaMemAdviseSetReadMostly && advice <= cudaMemAdviseUnsetAccessedBy,
                "there is no such advice");
        if (advice == cudaMemAdviseSetPreferredLocation || advice >= cudaMemAdviseSetAccessedBy) {
          require_location(where);
        }
        require_managed(call, pointer, size);
      },
      Needs::HealthyDevice, "cudaMemAdvise");
}

cudaError_t advise_12(const void* pointer, size_t size, cudaMemoryAdvise advice, int where) {
  return advise(pointer, size, advice, location_of(where));
}

}  // namespace margay::api::runtime
