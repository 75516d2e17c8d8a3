// nvcc: -arch=sm_90 -g -G
// divergent_loop once for each of its threads, so that one gdb session can follow them all.
#define main once
#include "../../console/divergent_loop.cu"
#undef main

int main() {
  for (int thread = 0; thread < THREADS; thread++) {
    if (once() != 0) return 1;
    cudaDeviceReset();
  }
}
