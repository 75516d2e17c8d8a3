// The error that each kind of fault leaves, and which calls it then fails. Every case runs in a
// child, forked before CUDA is first used.
#include <sys/wait.h>
#include <unistd.h>

#include <cassert>
#include <cstdlib>

#include "show.h"

__global__ void store(int* p) { *p = 1; }
__global__ void store_shared(int index, int* out) {
  __shared__ int tile[4];
  static_cast<volatile int*>(tile)[index] = 1;
  *out = tile[0];
}
__global__ void trap() { __trap(); }
__global__ void fail() { assert(threadIdx.x > 1); }
__global__ void call(void (*function)()) { function(); }
__device__ __noinline__ int descend(volatile int* depth) {
  volatile int frame[16];
  frame[*depth & 15] = 1;
  return *depth ? descend(depth) * frame[0] + frame[1] : 0;
}
__global__ void overflow(int* depth) {
  *depth = 1;
  *depth = descend(depth);
}
__global__ void greet() { printf("from the kernel\n"); }

template <class Body>
void in_child(Body body) {
  fflush(stdout);
  if (fork() == 0) {
    body();
    exit(0);
  }
  wait(nullptr);
}

template <class Launch>
void fault(const char* name, Launch launch) {
  in_child([&] {
    int* p;
    cudaMalloc(&p, 64);
    launch(p);
    show(name, cudaDeviceSynchronize());
  });
}

void after_a_fault() {
  int *p, number;
  size_t size;
  cudaStream_t stream;
  cudaEvent_t event;
  cudaDeviceProp properties;
  cudaPointerAttributes attributes;
  cudaMalloc(&p, 4);
  cudaEventCreate(&event);
  greet<<<1, 1>>>();
  store<<<1, 1>>>(nullptr);
  SHOW(cudaMemcpy(&number, p, 4, cudaMemcpyDeviceToHost));
  SHOW(cudaPeekAtLastError());
  LAUNCH(store<<<1, 1>>>(p));
  SHOW(cudaGetDevice(&number));
  SHOW(cudaSetDevice(0));
  SHOW(cudaGetDeviceProperties(&properties, 0));
  SHOW(cudaDeviceGetAttribute(&number, cudaDevAttrWarpSize, 0));
  SHOW(cudaPointerGetAttributes(&attributes, p));
  SHOW(cudaMemGetInfo(&size, &size));
  SHOW(cudaStreamCreate(&stream));
  SHOW(cudaStreamQuery(0));
  SHOW(cudaEventQuery(event));
  SHOW(cudaEventDestroy(event));
  SHOW(cudaFree(p));
  SHOW(cudaDeviceReset());
}

int main() {
  fault("null", [](int*) { store<<<1, 1>>>(nullptr); });
  fault("misaligned", [](int* p) { store<<<1, 1>>>((int*)((char*)p + 2)); });
  fault("shared", [](int* p) { store_shared<<<1, 1>>>(1 << 20, p); });
  fault("trap", [](int*) { trap<<<1, 1>>>(); });
  fault("assert", [](int*) { fail<<<1, 2>>>(); });
  fault("call", [](int*) { call<<<1, 1>>>((void (*)())0x123450); });
  fault("stack", [](int* p) { overflow<<<1, 1>>>(p); });
  in_child(after_a_fault);
  in_child([] { greet<<<1, 1>>>(); });  // Nothing collects this output.

  SHOW(cudaFree(nullptr));
  in_child([] { SHOW(cudaDeviceSynchronize()); });
  SHOW(cudaDeviceSynchronize());
}
