// nvcc:
// Constant, device and managed variables, dynamic shared memory, local arrays and generic pointers.

#include "harness.h"

constexpr int N = 128;
__constant__ int taps[5] = {1, -4, 6, -4, 1};
__constant__ int offsets[8];
__device__ int counter = 40;
__device__ int* counter_address = &counter;
__device__ const char greeting[] = "constant text";
__managed__ int managed_total = 7;

struct Params { char tag; double scale; short list[9]; };

__global__ void variables(int* out) {
  int sum = offsets[threadIdx.x % 8] + greeting[threadIdx.x % 14];
  for (int k = 0; k < 5; ++k) sum += taps[k] * int(mix(threadIdx.x + k) % 100);
  out[threadIdx.x] = sum;
  atomicAdd(counter_address, 1);
  atomicAdd(&managed_total, 2);
}

__global__ void dynamic_shared(int* out, int words) {
  extern __shared__ int pool[];
  __shared__ short fixed[N];
  fixed[threadIdx.x] = threadIdx.x * 3;
  for (int i = threadIdx.x; i < words; i += N) pool[i] = mix(i) >> 4;
  __syncthreads();
  out[threadIdx.x] = pool[words - 1 - threadIdx.x] + fixed[N - 1 - threadIdx.x];
}

__global__ void local_sort(int* out) {
  int a[24];
  for (int i = 0; i < 24; ++i) {
    int v = mix(threadIdx.x * 24 + i), j = i;
    for (; j > 0 && a[j - 1] > v; --j) a[j] = a[j - 1];
    a[j] = v;
  }
  out[threadIdx.x] = a[threadIdx.x % 24];
}

__device__ __noinline__ int describe(const int* p) {
  return *p * 16 + __isGlobal(p) + 2 * __isShared(p) + 4 * __isLocal(p) + 8 * __isConstant(p);
}
__global__ void generic(int* out) {
  __shared__ int s[N];
  int local = threadIdx.x;
  s[threadIdx.x] = -local;
  const int* choices[] = {&counter, &s[threadIdx.x], &local, &taps[2]};
  out[threadIdx.x] = describe(choices[threadIdx.x % 4]);
}

__global__ void by_value(Params p, int* out) { out[threadIdx.x] = p.tag + int(p.scale * p.list[threadIdx.x % 9]); }

int main() {
  int* out = zeros<int>(N);
  const int tail[4] = {100, 200, 300, 400};
  CHECK(cudaMemcpyToSymbol(offsets, tail, sizeof tail, 4 * sizeof(int)));
  managed_total += 1;
  variables<<<1, N>>>(out);
  print_hash("constant", out, N);
  int value;
  CHECK(cudaMemcpyFromSymbol(&value, counter, sizeof value));
  printf("device variable: %d\n", value);
  CHECK(cudaDeviceSynchronize());
  printf("managed variable: %d\n", managed_total);
  dynamic_shared<<<1, N, 1000 * 4>>>(out, 1000);
  print_hash("dynamic shared", out, N);
  CHECK(cudaFuncSetAttribute(dynamic_shared, cudaFuncAttributeMaxDynamicSharedMemorySize, 60000));
  dynamic_shared<<<1, N, 60000>>>(out, 15000);
  print_hash("dynamic shared above 48 KiB", out, N);
  local_sort<<<1, N>>>(out);
  print_hash("local array", out, N);
  generic<<<1, N>>>(out);
  print_hash("generic pointers", out, N);
  by_value<<<1, N>>>(Params{'m', 2.5, {1, -2, 3, -4, 5, -6, 7, -8, 9}}, out);
  print_hash("struct parameter", out, N);
}
