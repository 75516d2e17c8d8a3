// nvcc: -arch=sm_90 -lineinfo
#include <cstdio>

__global__ void fill(unsigned* out) {
  unsigned i = blockIdx.x * blockDim.x + threadIdx.x;
  out[i] = i * 3 + 1000;  // store
}

// The two halves of the warp meet at different shuffles, so one has to wait for its result.
__global__ void swap_halves(unsigned* out) {
  unsigned value = out[threadIdx.x];
  if (threadIdx.x < 16) {
    out[threadIdx.x] = __shfl_sync(~0U, value, 20);  // low
  } else {
    out[threadIdx.x + 32] = __shfl_sync(~0U, value + 1, 3) * 5;
  }
}

__global__ void odd_lanes(unsigned* out) {
  if (threadIdx.x % 2) out[threadIdx.x] = 7;  // odd
}

int main() {
  unsigned *out, host[192];
  cudaMalloc(&out, sizeof host);
  cudaMemset(out, 0xab, sizeof host);
  fill<<<3, 64>>>(out);
  odd_lanes<<<1, 32>>>(out);
  fill<<<1, 32>>>(out);
  swap_halves<<<1, 32>>>(out);
  cudaMemcpy(host, out, sizeof host, cudaMemcpyDeviceToHost);
  printf("%p\n", out);
}
