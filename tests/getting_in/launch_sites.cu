// Launches a faulting kernel in the way that the argument names.
#include <string>

__global__ void plain(int* values) { values[1] = 0; }

namespace {
template <class T>
__global__ void generic(T* values) {
  values[1] = 0;
}
}  // namespace

extern "C" __global__ void unmangled(int* values) { values[1] = 0; }

static inline __attribute__((always_inline)) void launch_inlined(int* values) {
  plain<<<1, 1>>>(values);  // launch: inlined
}

int main(int, char** argv) {
  const std::string way = argv[1];
  int* values;
  cudaMalloc(&values, sizeof(int));  // allocation
  void* arguments[] = {&values};
  if (way == "plain") plain<<<1, 1>>>(values);                            // launch: plain
  if (way == "template") generic<<<1, 1>>>(values);                       // launch: template
  if (way == "unmangled") unmangled<<<1, 1>>>(values);                    // launch: unmangled
  if (way == "call") cudaLaunchKernel((void*)plain, 1, 1, arguments, 0);  // launch: call
  if (way == "inlined") launch_inlined(values);
  cudaDeviceSynchronize();
}
