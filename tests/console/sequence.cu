// nvcc: -arch=sm_90 -G
// Doubles 0..31 in place. With an argument, it then stores through a made-up pointer.
#include <cstdio>

extern "C" __global__ void twice(int* values) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  int value = values[i];
  if (i % 2 == 0) {
    value += i;  // even
  } else {
    value *= 2;  // odd
  }
  values[i] = value;  // joined
}

__device__ void clear(int* value) {
  *value = 0;  // bad store
}

__global__ void segfault(int* good, int* bad) { clear(threadIdx.x == 37 ? bad : good); }

int main(int argc, char**) {
  int host[32], *values;
  for (int i = 0; i < 32; i++) host[i] = i;
  cudaMalloc(&values, sizeof host);
  cudaMemcpy(values, host, sizeof host, cudaMemcpyHostToDevice);
  twice<<<1, 32>>>(values);
  cudaMemcpy(host, values, sizeof host, cudaMemcpyDeviceToHost);
  printf("result");
  for (int value : host) printf(" %d", value);
  printf("\n");
  if (argc > 1) segfault<<<1, 64>>>(values, reinterpret_cast<int*>(0xdeadbee0));
  printf("status %s\n", cudaGetErrorName(cudaDeviceSynchronize()));
}
