// With linked_callee.cu, for -rdc. Each file has a `factor` of its own.
#include <cstdio>

__device__ int scale(int value);
static __device__ int factor = 2;

namespace {

__device__ int helper(int value) {
  return value * factor;
}

__global__ void compute(int value) {
  int doubled = helper(value);
  printf("result %d\n", scale(doubled));
}

}  // namespace

int main() {
  compute<<<1, 1>>>(3);
  return cudaDeviceSynchronize();
}
