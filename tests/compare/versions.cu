// nvcc: -gencode arch=compute_80,code=compute_80 -gencode arch=compute_90,code=sm_90 -lineinfo
// The PTX and the cubin come from different architectures, which lets the two really differ.
#include <cstdio>
#include <cstdlib>

#if __CUDA_ARCH__ >= 900
constexpr bool kSass = true;
#else
constexpr bool kSass = false;
#endif

__device__ int launches;
__constant__ int step;

__global__ void same(int* out) {
  out[threadIdx.x] += step * threadIdx.x;
  if (threadIdx.x == 0) printf("launch %d\n", ++launches);
}

__global__ void fused(float* out) {
  float x = 1 + threadIdx.x / 37.0F;
  out[threadIdx.x] = kSass ? __fmaf_rn(x, x, -1.5F) : __fadd_rn(__fmul_rn(x, x), -1.5F);
}

__global__ void off_by_one(int* out) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  out[i] = 0x40000000 + i + (kSass && i >= 37);  // integer
}

__global__ void wrong_float(float* out) {
  out[threadIdx.x] = threadIdx.x * (kSass && threadIdx.x == 5 ? 1.5F : 1.25F);  // float
}

__global__ void extra_store(char* out) {
  if (kSass && threadIdx.x == 3) out[threadIdx.x] = 9;  // extra
}

__global__ void allocates(int** out) { *out = static_cast<int*>(malloc(4)); }

__global__ void timed(long long* out) {
  long long start = clock64();
  if (kSass) __nanosleep(1);
  *out = clock64() * 1000 - start;
}

int main() {
  int *buffer, host[64], two = 2;
  cudaMalloc(&buffer, sizeof host);
  cudaMemset(buffer, 0, sizeof host);
  cudaMemcpyToSymbol(step, &two, sizeof two);
  same<<<1, 64>>>(buffer);
  same<<<1, 64>>>(buffer);
  cudaMemcpy(host, buffer, sizeof host, cudaMemcpyDeviceToHost);
  printf("%d\n", host[63]);
  fused<<<1, 64>>>(reinterpret_cast<float*>(buffer));
  wrong_float<<<1, 64>>>(reinterpret_cast<float*>(buffer));
  allocates<<<1, 1>>>(reinterpret_cast<int**>(buffer));
  timed<<<1, 1>>>(reinterpret_cast<long long*>(buffer));
  off_by_one<<<2, 32>>>(buffer);
  extra_store<<<1, 8>>>(reinterpret_cast<char*>(buffer));
  cudaMemcpy(host, buffer, sizeof host, cudaMemcpyDeviceToHost);
  printf("%x\n", host[63]);
}
