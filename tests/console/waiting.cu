// nvcc: -arch=sm_90 -G
// Threads that wait: for another block, for a lock within their warp, for another stream or for
// ever.
#include <cstdio>
#include <cstring>

__device__ volatile int flag;
__device__ int lock, total;

__global__ void for_block() {
  if (blockIdx.x == 2) flag = 1;  // signal
  while (!flag) {                 // poll
  }
  atomicAdd(&total, 1);  // woken
}

__global__ void for_lock() {
  while (atomicCAS(&lock, 0, 1)) {  // acquire
  }
  __threadfence();       // held
  total = total + 1;     // count
  __threadfence();       // publish
  atomicExch(&lock, 0);  // release
}

__global__ void for_stream() {
  while (!flag) {  // await stream
  }
  total = 1;  // released
}

__global__ void raise_flag() { flag = 1; }

int main(int, char** argv) {
  const auto is = [&](const char* name) { return strcmp(argv[1], name) == 0; };
  cudaStream_t one, two;
  cudaStreamCreate(&one);
  cudaStreamCreate(&two);
  if (is("block")) for_block<<<3, 1>>>();
  if (is("lock")) for_lock<<<1, 32>>>();
  if (is("stream") || is("ever")) for_stream<<<1, 1, 0, one>>>();
  if (is("stream")) raise_flag<<<1, 1, 0, two>>>();
  int result;
  cudaMemcpyFromSymbol(&result, total, sizeof result);
  printf("total %d\n", result);
}
