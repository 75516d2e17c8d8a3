// Built as a library, or with main.cpp as a program.
#include <cstdio>

__global__ void square(int* values) { values[threadIdx.x] = threadIdx.x * threadIdx.x; }

extern "C" void print_square(int n) {
  int* values;
  cudaMalloc(&values, (n + 1) * sizeof(int));
  square<<<1, n + 1>>>(values);
  int result = -1;
  cudaMemcpy(&result, values + n, sizeof result, cudaMemcpyDeviceToHost);
  cudaFree(values);
  std::printf("%d squared is %d\n", n, result);
}
