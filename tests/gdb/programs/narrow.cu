// nvcc: -arch=sm_90 -g -G
#include <cuda_bf16.h>
#include <cuda_fp16.h>

__device__ float sums[32];

__global__ void narrow() {
  __half half = __float2half(threadIdx.x * -0.25f);
  __nv_bfloat16 brain = __float2bfloat16(threadIdx.x);
  sums[threadIdx.x] = __half2float(half) + __bfloat162float(brain);
}

int main() {
  narrow<<<1, 32>>>();
  return cudaDeviceSynchronize();
}
