// nvcc: -arch=sm_90
// Clears all but the ends of a buffer that is larger than most hosts' memory.
#include <sys/resource.h>

#include <cstdio>

int main() {
  constexpr size_t kSize = size_t{64} << 30;
  constexpr size_t kEnd = 5;
  const size_t places[] = {kEnd - 1, kEnd, kSize / 2, kSize - kEnd - 1, kSize - kEnd};
  char* buffer;
  cudaMalloc(&buffer, kSize);
  for (size_t place : places) cudaMemset(buffer + place, 7, 1);
  cudaMemset(buffer + kEnd, 0, kSize - 2 * kEnd);
  for (size_t place : places) {
    char byte = -1;
    cudaMemcpy(&byte, buffer + place, 1, cudaMemcpyDeviceToHost);
    printf("%d ", byte);
  }
  rusage usage;
  getrusage(RUSAGE_SELF, &usage);
  puts(usage.ru_maxrss < 1 << 20 ? "small" : "large");
}
