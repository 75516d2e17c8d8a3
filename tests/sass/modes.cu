// nvcc: -lineinfo
// A small program whose argument chooses what it does.
#include <signal.h>
#include <sys/wait.h>

#include <cassert>
#include <cstdio>
#include <string>

// ptxas reads the three words with one load of four.
__global__ void square(int* value) {
  __shared__ int terms[3];
  for (int i = threadIdx.x; i < 3; i += blockDim.x) terms[i] = *value + i;
  __syncthreads();
  *value = terms[0] * (terms[1] + terms[2] - 10);
}

__device__ __forceinline__ void put(int* at) {
  *at = 1;  // stray store
}

__device__ __noinline__ void put_beyond(int* values, int count) {
  put(values + count);  // inlined call
}

__global__ void overrun(int* values) {
  put_beyond(values, *values);  // real call
  *values = 0;
}

__device__ __noinline__ int descend(volatile int* parent, int depth) {
  volatile int mine[8] = {*parent};
  return depth == 0 ? 0 : descend(mine, depth - 1) + mine[depth % 8];
}

__global__ void recurse(int* value) { *value = descend(value, *value * 1000); }

__global__ void doubt(int* value) {
  assert(*value == 0);  // failed assertion
}

__global__ void sample(int* value, bool wanted) {
  if (wanted) *value = tex1Dfetch<int>(*value, 0);
}

__global__ void environment(int* value) { asm("mov.u32 %0, %%envreg9;" : "=r"(*value)); }

volatile sig_atomic_t children_ended = 0;

int main(int argc, char** argv) {
  const std::string mode = argc > 1 ? argv[1] : "square";
  if (mode == "handler") signal(SIGCHLD, [](int) { children_ended = children_ended + 1; });
  if (mode == "ignore") signal(SIGCHLD, SIG_IGN);

  int value = 7;
  int* device;
  cudaMalloc(&device, sizeof value);
  cudaMemcpy(device, &value, sizeof value, cudaMemcpyHostToDevice);
  if (mode == "overrun") overrun<<<1, 1>>>(device);
  if (mode == "recurse") recurse<<<1, 1>>>(device);
  if (mode == "doubt") doubt<<<1, 1>>>(device);
  if (mode == "sample" || mode == "skip") sample<<<1, 1>>>(device, mode == "sample");
  if (mode == "environment") environment<<<1, 1>>>(device);
  square<<<1, 1>>>(device);
  const cudaError_t error = cudaMemcpy(&value, device, sizeof value, cudaMemcpyDeviceToHost);

  cudaDeviceProp properties{};
  cudaGetDeviceProperties(&properties, 0);
  printf("%d on sm_%d%d\n", value, properties.major, properties.minor);
  if (children_ended != 0 || waitpid(-1, nullptr, WNOHANG) != -1) printf("saw a child\n");
  return error != cudaSuccess;
}
