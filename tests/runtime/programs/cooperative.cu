// nvcc: -arch=sm_90
// Blocks pass values round a ring, with a grid-wide barrier between steps.
#include <cooperative_groups.h>

#include <cstdio>

constexpr int kBlocks = 20;

__global__ void rotate(int* ring) {
  const auto grid = cooperative_groups::this_grid();
  for (int step = 0; step < 3; ++step) {
    const int next = ring[(blockIdx.x + 1) % kBlocks];
    grid.sync();
    if (threadIdx.x == 0) ring[blockIdx.x] = next;
    grid.sync();
  }
}

int main() {
  int* ring;
  cudaMallocManaged(&ring, kBlocks * sizeof *ring);
  for (int i = 0; i < kBlocks; ++i) ring[i] = i;
  void* arguments[] = {&ring};
  cudaLaunchCooperativeKernel(rotate, kBlocks, 64, arguments);
  cudaDeviceSynchronize();
  for (int i = 0; i < kBlocks; ++i) printf("%d ", ring[i]);
  puts(cudaGetErrorName(cudaLaunchCooperativeKernel(rotate, 265, 1024, arguments)));
  cudaFree(ring);
}
