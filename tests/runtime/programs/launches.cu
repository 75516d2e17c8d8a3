// What a launch may ask for, function attributes and occupancy.
#include <cuda_profiler_api.h>

#include <initializer_list>

#include "show.h"

struct alignas(16) Wide {
  char letter;
  double number;
};

__global__ void nothing() {}
__global__ void __launch_bounds__(64) bounded() {}
__global__ void __cluster_dims__(2, 1, 1) clustered() {}
__global__ void mixed(char a, Wide b, short c, double* out) { *out = a + b.letter + b.number + c; }
__global__ void tiled(int* out) {
  __shared__ int tile[2500];
  extern __shared__ int more[];
  tile[threadIdx.x] = more[threadIdx.x] = threadIdx.x;
  __syncthreads();
  *out = tile[1] + more[2];
}

int blocks(const void* kernel, int threads, size_t shared) {
  int count = -1;
  return cudaOccupancyMaxActiveBlocksPerMultiprocessor(&count, kernel, threads, shared) ? -1
                                                                                        : count;
}

int main() {
  double* out;
  cudaMallocManaged(&out, sizeof *out);
  int* word = reinterpret_cast<int*>(out);
  LAUNCH(nothing<<<1, 0>>>());
  LAUNCH(nothing<<<1, 1025>>>());
  LAUNCH(nothing<<<1, dim3(1, 1, 65)>>>());
  LAUNCH(nothing<<<dim3(1, 65536), 1>>>());
  LAUNCH(nothing<<<0, 1>>>());
  LAUNCH(nothing<<<1, 1, 48 << 10>>>());
  LAUNCH(nothing<<<1, 1, (48 << 10) + 1>>>());
  LAUNCH(bounded<<<1, 65>>>());
  LAUNCH(clustered<<<3, 1>>>());
  LAUNCH(tiled<<<1, 4, 40000>>>(word));
  SHOW(cudaFuncSetAttribute(tiled, cudaFuncAttributeMaxDynamicSharedMemorySize, 222449));
  SHOW(cudaFuncSetAttribute(tiled, cudaFuncAttributeMaxDynamicSharedMemorySize, 222448));
  LAUNCH(tiled<<<1, 4, 222448>>>(word));
  SHOW(cudaFuncSetAttribute(tiled, cudaFuncAttributePreferredSharedMemoryCarveout, 101));
  SHOW(cudaFuncSetCacheConfig(nothing, cudaFuncCachePreferNone));
  SHOW(cudaDeviceSynchronize());
  VALUE(*word);

  cudaFuncAttributes a;
  SHOW(cudaFuncGetAttributes(&a, tiled));
  VALUE(a.sharedSizeBytes);
  VALUE(a.maxDynamicSharedSizeBytes);
  VALUE(a.maxThreadsPerBlock);
  VALUE(a.ptxVersion);
  VALUE(a.binaryVersion);
  VALUE(a.preferredShmemCarveout);
  SHOW(cudaFuncGetAttributes(&a, bounded));
  VALUE(a.maxThreadsPerBlock);
  VALUE(a.maxDynamicSharedSizeBytes);
  SHOW(cudaFuncGetAttributes(&a, (void*)blocks));
  SHOW(cudaFuncGetAttributes(&a, (void*)nullptr));
  SHOW(cudaLaunchKernel((void*)blocks, 1, 1, nullptr, 0, 0));
  SHOW(cudaLaunchKernel((void*)mixed, 1, 1, nullptr, 0, 0));
  for (int threads : {0, 1, 96, 1000, 1025}) VALUE(blocks((void*)nothing, threads, 0));
  for (int shared : {0, 13000, 13400, 100000, 300000}) VALUE(blocks((void*)tiled, 32, shared));
  VALUE(blocks((void*)nothing, 32, 60000));
  VALUE(blocks((void*)bounded, 128, 0));
  int grid, block;
  SHOW(cudaOccupancyMaxPotentialBlockSize(&grid, &block, nothing));
  VALUE(grid);
  VALUE(block);

  SHOW(cudaProfilerStart());
  cudaLaunchAttribute overlap{};
  overlap.id = cudaLaunchAttributeProgrammaticStreamSerialization;
  overlap.val.programmaticStreamSerializationAllowed = 1;
  cudaLaunchConfig_t config{1, 1, 0, nullptr, &overlap, 1};
  SHOW(cudaLaunchKernelEx(&config, mixed, 1, Wide{2, 40.0}, 300, out));
  SHOW(cudaDeviceSynchronize());
  VALUE(*out);
  config.blockDim = 2000;
  SHOW(cudaLaunchKernelEx(&config, nothing));
  SHOW(cudaProfilerStop());
}
