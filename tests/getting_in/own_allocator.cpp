// Makes every `new` managed memory, so margay would call back into itself if it used this one.
#include <cuda_runtime_api.h>

#include <cstdio>

extern "C" void print_square(int n);

static int allocations = 0;

void* operator new(size_t size) {
  void* memory = nullptr;
  cudaMallocManaged(&memory, size);
  ++allocations;
  return memory;
}
void operator delete(void* memory) noexcept { cudaFree(memory); }
void operator delete(void* memory, size_t) noexcept { cudaFree(memory); }

int main() {
  int* volatile n = new int(7);
  print_square(*n);
  delete n;
  std::printf("%d allocation\n", allocations);
}
