// The device's attributes, and cudaDeviceProp, which is the same facts as a structure.

#include <algorithm>
#include <cstring>
#include <initializer_list>

#include "api/runtime/call.h"

using namespace margay;
using namespace margay::api::runtime;
using device::Description;

namespace {

// Attributes that some supported toolkit's headers do not name.
constexpr int kCooperativeMultiDeviceLaunch = 96;
constexpr int kUnifiedFunctionPointers = 129;
constexpr int kNumaConfig = 130;
constexpr int kNumaId = 131;
constexpr int kMpsEnabled = 133;
constexpr int kHostNumaId = 134;
constexpr int kPciDevice = 139;
constexpr int kPciSubsystem = 140;
constexpr int kHostNumaMultinodeIpc = 143;
constexpr int kLastAttribute = 147;

// What an H100 answers where the emulator has no say, by attribute number. The rest are zero.
constexpr std::pair<int, int> kMeasured[] = {
    // Clocks, caches and buses.
    {13, 1'980'000},
    {36, 2'619'000},
    {37, 5120},
    {38, 52'428'800},
    {40, 3},
    {87, 2},
    {108, 32'768'000},
    {109, 134'217'728},
    {118, 100},
    {119, 9},
    {126, 4},
    {131, -1},
    {139, 590'352'606},
    {140, 381'751'518},
    // Textures.
    {14, 512},
    {21, 131072},
    {22, 131072},
    {23, 65536},
    {24, 16384},
    {25, 16384},
    {26, 16384},
    {27, 32768},
    {28, 32768},
    {29, 2048},
    {42, 32768},
    {43, 2048},
    {45, 32768},
    {46, 32768},
    {47, 8192},
    {48, 8192},
    {49, 32768},
    {51, 32},
    {52, 32768},
    {53, 32768},
    {54, 2046},
    {69, 268'435'456},
    {70, 131072},
    {71, 65000},
    {72, 2'097'120},
    {73, 32768},
    {74, 32768},
    {77, 32768},
    // Surfaces.
    {30, 512},
    {55, 32768},
    {56, 131072},
    {57, 65536},
    {58, 16384},
    {59, 16384},
    {60, 16384},
    {61, 32768},
    {62, 2048},
    {63, 32768},
    {64, 32768},
    {65, 2048},
    {66, 32768},
    {67, 32768},
    {68, 2046}};
constexpr int kFeatures[] = {15,  19,  31,  32,  41,  44,  78,  79,  80,  83,  89,  90,  91,
                             95,  96,  99,  102, 103, 107, 110, 112, 113, 114, 115, 116, 117,
                             121, 122, 123, 124, 125, 127, 128, 129, 141, 142, 144, 145};

int attribute(const Description& device, int which) {
  switch (which) {
    case cudaDevAttrMaxThreadsPerBlock: return Description::kMaxThreadsPerBlock;
    case cudaDevAttrMaxBlockDimX: return Description::kMaxBlock.x;
    case cudaDevAttrMaxBlockDimY: return Description::kMaxBlock.y;
    case cudaDevAttrMaxBlockDimZ: return Description::kMaxBlock.z;
    case cudaDevAttrMaxGridDimX: return Description::kMaxGrid.x;
    case cudaDevAttrMaxGridDimY: return Description::kMaxGrid.y;
    case cudaDevAttrMaxGridDimZ: return Description::kMaxGrid.z;
    case cudaDevAttrMaxSharedMemoryPerBlock: return Description::kSharedBytesPerBlock;
    case cudaDevAttrTotalConstantMemory: return Description::kConstantBytes;
    case cudaDevAttrWarpSize: return machine::kWarpSize;
    case cudaDevAttrMaxPitch: return Description::kMaxPitch;
    case cudaDevAttrMaxRegistersPerBlock:
    case cudaDevAttrMaxRegistersPerMultiprocessor: return Description::kRegistersPerSm;
    case cudaDevAttrMultiProcessorCount: return Description::kSmCount;
    case cudaDevAttrComputeCapabilityMajor: return device.arch / 10;
    case cudaDevAttrComputeCapabilityMinor: return device.arch % 10;
    case cudaDevAttrMaxThreadsPerMultiProcessor: return device.threads_per_sm;
    case cudaDevAttrMaxBlocksPerMultiprocessor: return device.blocks_per_sm;
    case cudaDevAttrMaxSharedMemoryPerMultiprocessor: return device.shared_bytes_per_sm;
    case cudaDevAttrMaxSharedMemoryPerBlockOptin: return device.most_shared_bytes_per_block;
    case cudaDevAttrReservedSharedMemoryPerBlock: return device.reserved_shared_bytes();
    case cudaDevAttrClusterLaunch: return device.arch >= 90;
    default: break;
  }
  const auto* measured = std::ranges::find(kMeasured, which, &std::pair<int, int>::first);
  return measured != std::end(kMeasured) ? measured->second : std::ranges::count(kFeatures, which);
}

// Lays out cudaDeviceProp field by field. CUDA 13 dropped eight of CUDA 12's fields, and margay
// serves programs of both while it is built with the headers of one.
class PropertyWriter {
 public:
  PropertyWriter(const Description& device, void* properties, bool cuda12)
      : device_(device), start_(static_cast<char*>(properties)), cuda12_(cuda12) {}

  void write() {
    std::memset(start_, 0, cuda12_ ? 1032 : 1008);
    write_identity();
    write_launch_limits();
    write_texture_limits();
    write_features();
    if (!cuda12_) {
      ints({kNumaConfig, kNumaId, kMpsEnabled, kHostNumaId, kPciDevice, kPciSubsystem,
            kHostNumaMultinodeIpc});
    }
  }

 private:
  template <class T>
  void put(T value) {
    offset_ = align_up(offset_, sizeof value);
    std::memcpy(start_ + offset_, &value, sizeof value);
    offset_ += sizeof value;
  }

  void ints(std::initializer_list<int> attributes) {
    for (const int which : attributes) put(attribute(device_, which));
  }
  void size(int which) { put<size_t>(attribute(device_, which)); }
  void in_cuda12(int which) {
    if (cuda12_) ints({which});
  }

  void write_identity() {
    device_.name().copy(start_, sizeof cudaDeviceProp::name - 1);
    std::string_view("margay emulator")
        .copy(start_ + offsetof(cudaDeviceProp, uuid), sizeof(cudaUUID_t));
    offset_ = offsetof(cudaDeviceProp, totalGlobalMem);
    put(Description::kMemoryBytes);
  }

  void write_launch_limits() {
    size(cudaDevAttrMaxSharedMemoryPerBlock);
    ints({cudaDevAttrMaxRegistersPerBlock, cudaDevAttrWarpSize});
    size(cudaDevAttrMaxPitch);
    ints({cudaDevAttrMaxThreadsPerBlock, cudaDevAttrMaxBlockDimX, cudaDevAttrMaxBlockDimY,
          cudaDevAttrMaxBlockDimZ, cudaDevAttrMaxGridDimX, cudaDevAttrMaxGridDimY,
          cudaDevAttrMaxGridDimZ});
    in_cuda12(cudaDevAttrClockRate);
    size(cudaDevAttrTotalConstantMemory);
    ints({cudaDevAttrComputeCapabilityMajor, cudaDevAttrComputeCapabilityMinor});
    size(cudaDevAttrTextureAlignment);
    size(cudaDevAttrTexturePitchAlignment);
    in_cuda12(cudaDevAttrGpuOverlap);
    ints({cudaDevAttrMultiProcessorCount});
    in_cuda12(cudaDevAttrKernelExecTimeout);
    ints({cudaDevAttrIntegrated, cudaDevAttrCanMapHostMemory});
    in_cuda12(cudaDevAttrComputeMode);
  }

  void write_texture_limits() {
    ints({cudaDevAttrMaxTexture1DWidth, cudaDevAttrMaxTexture1DMipmappedWidth});
    in_cuda12(cudaDevAttrMaxTexture1DLinearWidth);
    ints({cudaDevAttrMaxTexture2DWidth,
          cudaDevAttrMaxTexture2DHeight,
          cudaDevAttrMaxTexture2DMipmappedWidth,
          cudaDevAttrMaxTexture2DMipmappedHeight,
          cudaDevAttrMaxTexture2DLinearWidth,
          cudaDevAttrMaxTexture2DLinearHeight,
          cudaDevAttrMaxTexture2DLinearPitch,
          cudaDevAttrMaxTexture2DGatherWidth,
          cudaDevAttrMaxTexture2DGatherHeight,
          cudaDevAttrMaxTexture3DWidth,
          cudaDevAttrMaxTexture3DHeight,
          cudaDevAttrMaxTexture3DDepth,
          cudaDevAttrMaxTexture3DWidthAlt,
          cudaDevAttrMaxTexture3DHeightAlt,
          cudaDevAttrMaxTexture3DDepthAlt,
          cudaDevAttrMaxTextureCubemapWidth,
          cudaDevAttrMaxTexture1DLayeredWidth,
          cudaDevAttrMaxTexture1DLayeredLayers,
          cudaDevAttrMaxTexture2DLayeredWidth,
          cudaDevAttrMaxTexture2DLayeredHeight,
          cudaDevAttrMaxTexture2DLayeredLayers,
          cudaDevAttrMaxTextureCubemapLayeredWidth,
          cudaDevAttrMaxTextureCubemapLayeredLayers});
    // The fields for surfaces are in the order of their attributes.
    for (int which = cudaDevAttrMaxSurface1DWidth;
         which <= cudaDevAttrMaxSurfaceCubemapLayeredLayers; ++which) {
      ints({which});
    }
    size(cudaDevAttrSurfaceAlignment);
  }

  void write_features() {
    ints({cudaDevAttrConcurrentKernels, cudaDevAttrEccEnabled, cudaDevAttrPciBusId,
          cudaDevAttrPciDeviceId, cudaDevAttrPciDomainId, cudaDevAttrTccDriver,
          cudaDevAttrAsyncEngineCount, cudaDevAttrUnifiedAddressing});
    in_cuda12(cudaDevAttrMemoryClockRate);
    ints({cudaDevAttrGlobalMemoryBusWidth, cudaDevAttrL2CacheSize,
          cudaDevAttrMaxPersistingL2CacheSize, cudaDevAttrMaxThreadsPerMultiProcessor,
          cudaDevAttrStreamPrioritiesSupported, cudaDevAttrGlobalL1CacheSupported,
          cudaDevAttrLocalL1CacheSupported});
    size(cudaDevAttrMaxSharedMemoryPerMultiprocessor);
    ints({cudaDevAttrMaxRegistersPerMultiprocessor, cudaDevAttrManagedMemory,
          cudaDevAttrIsMultiGpuBoard, cudaDevAttrMultiGpuBoardGroupID,
          cudaDevAttrHostNativeAtomicSupported});
    in_cuda12(cudaDevAttrSingleToDoublePrecisionPerfRatio);
    ints({cudaDevAttrPageableMemoryAccess, cudaDevAttrConcurrentManagedAccess,
          cudaDevAttrComputePreemptionSupported, cudaDevAttrCanUseHostPointerForRegisteredMem,
          cudaDevAttrCooperativeLaunch});
    in_cuda12(kCooperativeMultiDeviceLaunch);
    size(cudaDevAttrMaxSharedMemoryPerBlockOptin);
    ints({cudaDevAttrPageableMemoryAccessUsesHostPageTables,
          cudaDevAttrDirectManagedMemAccessFromHost, cudaDevAttrMaxBlocksPerMultiprocessor,
          cudaDevAttrMaxAccessPolicyWindowSize});
    size(cudaDevAttrReservedSharedMemoryPerBlock);
    ints({cudaDevAttrHostRegisterSupported, cudaDevAttrSparseCudaArraySupported,
          cudaDevAttrHostRegisterReadOnlySupported, cudaDevAttrTimelineSemaphoreInteropSupported,
          cudaDevAttrMemoryPoolsSupported, cudaDevAttrGPUDirectRDMASupported,
          cudaDevAttrGPUDirectRDMAFlushWritesOptions, cudaDevAttrGPUDirectRDMAWritesOrdering,
          cudaDevAttrMemoryPoolSupportedHandleTypes, cudaDevAttrDeferredMappingCudaArraySupported,
          cudaDevAttrIpcEventSupport, cudaDevAttrClusterLaunch, kUnifiedFunctionPointers});
  }

  const Description& device_;
  char* start_;
  bool cuda12_;
  u64 offset_ = 0;
};

cudaError_t get_properties(void* properties, int ordinal, bool cuda12) {
  return answer(
      [&](Call& call) {
        require(properties, "the structure to fill is null");
        require_device(ordinal);
        PropertyWriter(call.device.description(), properties, cuda12).write();
      },
      "cudaGetDeviceProperties");
}

}  // namespace

cudaError_t cudaDeviceGetAttribute(int* value, cudaDeviceAttr which, int ordinal) {
  return answer([&](Call& call) {
    require_device(ordinal);
    require(which >= 1 && which <= kLastAttribute, "there is no such attribute");
    required(value) = attribute(call.device.description(), which);
  });
}

cudaError_t get_properties_13(void* properties, int ordinal)
    MARGAY_EXPORT_AS("cudaGetDeviceProperties");
cudaError_t get_properties_13(void* properties, int ordinal) {
  return get_properties(properties, ordinal, false);
}

cudaError_t get_properties_12(void* properties, int ordinal)
    MARGAY_EXPORT_AS("cudaGetDeviceProperties_v2");
cudaError_t get_properties_12(void* properties, int ordinal) {
  return get_properties(properties, ordinal, true);
}

cudaError_t cudaDeviceGetPCIBusId(char* text, int size, int ordinal) {
  return answer([&](Call&) {
    constexpr char kId[] = "0000:00:00.0";
    require_device(ordinal);
    require(text && size >= static_cast<int>(sizeof kId), "the buffer is too small");
    std::memcpy(text, kId, sizeof kId);
  });
}
