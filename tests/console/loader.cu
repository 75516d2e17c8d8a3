// nvcc: -arch=sm_90 -ldl
// Launches a kernel, and only then loads the library that it is given and calls its run().
#include <dlfcn.h>

__global__ void first() {}

int main(int, char** argv) {
  first<<<1, 1>>>();
  cudaDeviceSynchronize();
  return reinterpret_cast<int (*)()>(dlsym(dlopen(argv[1], RTLD_NOW), "run"))();
}
