// nvcc: -arch=sm_90 -g -G
// Two launches that use every memory space, a barrier and calls, with another kernel in between.
#include <cstdio>

constexpr int kBlocks = 3, kThreads = 64;

__constant__ float weights[4] = {0.5f, -1.5f, 2.25f, 8.0f};
__device__ int results[kBlocks * kThreads];
__device__ unsigned visits;

__device__ __noinline__ int triangle(int n) {
  if (n == 0) return 0;        // base case
  return n + triangle(n - 1);  // recursion
}

__device__ __forceinline__ int doubled(int n) {
  return 2 * n;  // inlined
}

template <int kSize>
__global__ void mirror(int offset) {
  __shared__ int tile[kSize];
  int own[4];
  int t = threadIdx.x;                      // first
  tile[t] = offset + 100 * blockIdx.x + t;  // fill
  __syncthreads();                          // barrier
  for (int i = 0; i < 4; i++) {             // loop
    own[i] = tile[kSize - 1 - t] + i;       // body
  }
  int sum = triangle(t % 3);              // call
  sum += doubled(own[t % 4]);             // first inlined call
  sum += doubled(weights[t % 4] > 0);     // second inlined call
  results[blockIdx.x * kSize + t] = sum;  // result
  atomicAdd(&visits, 1);                  // last
}

namespace other {
__global__ void greet() {
  if (threadIdx.x + threadIdx.y + blockIdx.x + blockIdx.y == 0) printf("hello\n");  // greeting
}
}  // namespace other

int main() {
  mirror<kThreads><<<kBlocks, kThreads>>>(1000);  // launch
  other::greet<<<dim3(2, 2), dim3(8, 5)>>>();
  mirror<kThreads><<<kBlocks, kThreads>>>(2000);
  int host[kBlocks * kThreads];
  cudaMemcpyFromSymbol(host, results, sizeof host);
  printf("results");
  for (int value : host) printf(" %d", value);
  printf("\n");
}
