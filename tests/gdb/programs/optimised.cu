// For -O3 -lineinfo: inlined calls, and a loop that is unrolled into several copies.
#include <cstdio>

__device__ void store(int* slot, int value) {
  *slot = value;  // in_store
}

__device__ void store_square(int* slot, int value) {
  store(slot, value * value);  // in_square
}

__global__ void squares(int* out, int seed) {
  store_square(out + threadIdx.x, seed + threadIdx.x);  // in_kernel
}

__global__ void count(volatile int* out, int trips) {
#pragma unroll 4
  for (int trip = 0; trip < trips; ++trip) {
    out[trip] = trip;  // in_loop
  }
}

int main() {
  int* out = nullptr;
  cudaMalloc(&out, 64 * sizeof(int));
  squares<<<1, 1>>>(out, 12345);
  int stored = 0;
  cudaMemcpy(&stored, out, sizeof stored, cudaMemcpyDeviceToHost);
  std::printf("stored %d\n", stored);
  count<<<1, 1>>>(out, 1);
  return cudaDeviceSynchronize();
}
