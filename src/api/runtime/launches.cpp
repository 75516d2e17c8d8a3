// Launching kernels, and their attributes and occupancy.

#include <array>
#include <span>
#include <utility>

#include "api/runtime/undeclared.h"
#include "device/kernel_call.h"
#include "support/error.h"

using namespace margay;
using namespace margay::api::runtime;
using device::Function;

namespace {

// What <<<>>> has set aside for its stub. The arguments of one launch may launch others. All this
// is plain data, so that it still works in exit handlers.
struct Configuration {
  dim3 grid;
  dim3 block;
  size_t shared_bytes;
  cudaStream_t stream;
};
thread_local std::array<Configuration, 16> configurations;
thread_local size_t configuration_count = 0;
thread_local bool in_stub = false;

Dim3 shape_of(dim3 size) { return {size.x, size.y, size.z}; }

void launch(Call& call, const void* stub, const device::LaunchShape& shape, void** arguments,
            cudaStream_t stream) {
  call.device.streams().submit(*call.stream(stream),
                               prepare_call(call.device, call.function(stub), shape, arguments),
                               call.caller());
}

// A launch starts once the one before it has ended, which programmatic dependent launch allows.
void apply(Call& call, const cudaLaunchAttribute& attribute, device::LaunchShape& shape) {
  constexpr int kPreferredClusterDimension = 11;  // Not in every supported toolkit's headers.
  constexpr int kPreferredSharedMemoryCarveout = 14;
  switch (static_cast<int>(attribute.id)) {
    case cudaLaunchAttributeClusterDimension: {
      const auto& size = attribute.val.clusterDim;
      shape.cluster = Dim3{size.x, size.y, size.z};
      return;
    }
    case cudaLaunchAttributeCooperative: shape.cooperative = attribute.val.cooperative; return;
    case cudaLaunchAttributeProgrammaticStreamSerialization:
    case cudaLaunchAttributeIgnore:
    case cudaLaunchAttributeAccessPolicyWindow:
    case cudaLaunchAttributeClusterSchedulingPolicyPreference:
    case cudaLaunchAttributePriority:
    case cudaLaunchAttributeMemSyncDomainMap:
    case cudaLaunchAttributeMemSyncDomain:
    case kPreferredClusterDimension:
    case kPreferredSharedMemoryCarveout: return;  // Hints about speed.
    default:
      throw Error("{}: launch attribute {} is not supported", call.name,
                  static_cast<int>(attribute.id));
  }
}

u64 constant_bytes(const ir::Module& module) {
  u64 bytes = 0;
  for (const ir::Variable& variable : module.variables) {
    if (variable.space == ir::Space::Constant)
      bytes = align_up(bytes, variable.alignment) + variable.size;
  }
  return bytes;
}

void find_occupancy(Call& call, int* blocks, const void* stub, int threads, u64 shared_bytes) {
  require(threads > 0, "a block needs at least one thread");
  required(blocks) =
      occupancy(call.device.description(), call.function(stub), threads, shared_bytes);
}

}  // namespace

unsigned push_configuration(dim3 grid, dim3 block, size_t shared_bytes, cudaStream_t stream)
    MARGAY_EXPORT_AS("__cudaPushCallConfiguration");
unsigned push_configuration(dim3 grid, dim3 block, size_t shared_bytes, cudaStream_t stream) {
  // One that is never popped, because an argument threw, is in time written over.
  configurations[configuration_count++ % configurations.size()] = {grid, block, shared_bytes,
                                                                   stream};
  return 0;
}

cudaError_t pop_configuration(dim3* grid, dim3* block, size_t* shared_bytes, cudaStream_t* stream)
    MARGAY_EXPORT_AS("__cudaPopCallConfiguration");
cudaError_t pop_configuration(dim3* grid, dim3* block, size_t* shared_bytes, cudaStream_t* stream) {
  if (configuration_count == 0) return this_thread.last_error = cudaErrorMissingConfiguration;
  const Configuration& top = configurations[--configuration_count % configurations.size()];
  *grid = top.grid;
  *block = top.block;
  *shared_bytes = top.shared_bytes;
  *stream = top.stream;
  in_stub = true;
  return cudaSuccess;
}

// A kernel's handle is the address of its stub.
cudaError_t get_kernel(const void** handle, const void* stub) MARGAY_EXPORT_AS("__cudaGetKernel");
cudaError_t get_kernel(const void** handle, const void* stub) {
  *handle = stub;
  return cudaSuccess;
}

cudaError_t cudaLaunchKernel(const void* stub, dim3 grid, dim3 block, void** arguments,
                             size_t shared_bytes, cudaStream_t stream) {
  const bool by_chevrons = std::exchange(in_stub, false);
  return serve(
      [&](Call& call) {
        call.unseen = by_chevrons;
        launch(call, stub, {shape_of(grid), shape_of(block), shared_bytes}, arguments, stream);
      },
      Needs::HealthyDevice, by_chevrons ? "<<<>>>" : __func__);
}

cudaError_t margay::api::runtime::launch_from_stub(const void* kernel, dim3 grid, dim3 block,
                                                   void** arguments, size_t shared_bytes,
                                                   cudaStream_t stream) {
  return cudaLaunchKernel(kernel, grid, block, arguments, shared_bytes, stream);
}

cudaError_t cudaLaunchCooperativeKernel(const void* stub, dim3 grid, dim3 block, void** arguments,
                                        size_t shared_bytes, cudaStream_t stream) {
  return serve([&](Call& call) {
    launch(call, stub,
           {.grid = shape_of(grid),
            .block = shape_of(block),
            .dynamic_shared_bytes = shared_bytes,
            .cooperative = true},
           arguments, stream);
  });
}

cudaError_t cudaLaunchKernelExC(const cudaLaunchConfig_t* config, const void* stub,
                                void** arguments) {
  return serve([&](Call& call) {
    device::LaunchShape shape{shape_of(required(config).gridDim), shape_of(config->blockDim),
                              config->dynamicSmemBytes};
    require(config->attrs || config->numAttrs == 0, "the attributes are null");
    for (const cudaLaunchAttribute& attribute : std::span(config->attrs, config->numAttrs)) {
      apply(call, attribute, shape);
    }
    launch(call, stub, shape, arguments, config->stream);
  });
}

cudaError_t cudaFuncGetAttributes(cudaFuncAttributes* attributes, const void* stub) {
  return serve([&](Call& call) {
    const Function& function = call.function(stub);
    const ir::Module& module = function.module.program().module();
    const std::optional<Dim3>& cluster = function.kernel.function().required_cluster;
    cudaFuncAttributes& result = required(attributes) = {};
    result.sharedSizeBytes = function.kernel.static_shared_bytes;
    result.constSizeBytes = constant_bytes(module);
    result.localSizeBytes = function.kernel.local_bytes;
    result.maxThreadsPerBlock = max_threads_per_block(function);
    result.numRegs = registers_per_thread(function);
    result.ptxVersion = module.source_arch;
    result.binaryVersion =
        module.isa == ir::Isa::Ptx ? call.device.description().arch : module.arch;
    result.maxDynamicSharedSizeBytes = max_dynamic_shared_bytes(function);
    result.preferredShmemCarveout = function.shared_carveout;
    if (!cluster) return;
    result.clusterDimMustBeSet = 1;
    result.requiredClusterWidth = cluster->x;
    result.requiredClusterHeight = cluster->y;
    result.requiredClusterDepth = cluster->z;
  });
}

cudaError_t cudaFuncSetAttribute(const void* stub, cudaFuncAttribute attribute, int value) {
  return serve([&](Call& call) {
    Function& function = call.function(stub);
    if (attribute == cudaFuncAttributeMaxDynamicSharedMemorySize) {
      const u32 most = call.device.description().most_shared_bytes_per_block -
                       function.kernel.static_shared_bytes;
      if (static_cast<u32>(value) > most) {
        throw Refusal(Status::InvalidValue,
                      "{} has room for {} bytes of dynamic shared memory, not {}", function.name,
                      most, value);
      }
      function.max_dynamic_shared_bytes = value;
    } else if (attribute == cudaFuncAttributePreferredSharedMemoryCarveout) {
      require(value >= -1 && value <= 100, "the carveout is a percentage, or -1");
      function.shared_carveout = value;
    } else {
      throw Error("{}: attribute {} is not supported", call.name, static_cast<int>(attribute));
    }
  });
}

// There is no cache to configure, and no GPU since Kepler has had a choice of bank size.
cudaError_t cudaFuncSetSharedMemConfig(const void* stub, cudaSharedMemConfig /*config*/) {
  return serve([&](Call& call) { call.function(stub); });
}

cudaError_t cudaFuncSetCacheConfig(const void* stub, cudaFuncCache /*config*/) {
  return serve([&](Call& call) { call.function(stub); });
}

cudaError_t cudaOccupancyMaxActiveBlocksPerMultiprocessor(int* blocks, const void* stub,
                                                          int threads, size_t shared_bytes) {
  return serve([&](Call& call) { find_occupancy(call, blocks, stub, threads, shared_bytes); });
}

cudaError_t cudaOccupancyMaxActiveBlocksPerMultiprocessorWithFlags(int* blocks, const void* stub,
                                                                   int threads, size_t shared_bytes,
                                                                   unsigned /*flags*/) {
  return serve([&](Call& call) { find_occupancy(call, blocks, stub, threads, shared_bytes); });
}
