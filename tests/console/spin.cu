// nvcc: -arch=sm_90 -lineinfo
// Counts until someone sets `released`, which only a debugger will.
#include <cstdio>

__device__ volatile int released;
__device__ unsigned long long trips;

__global__ void spin() {
  while (!released) trips++;
}

int main() {
  spin<<<1, 1>>>();
  printf("status %s\n", cudaGetErrorName(cudaDeviceSynchronize()));
}
