// nvcc: -arch=sm_90 --default-stream per-thread
// Host threads in their own default streams, each far ahead of the device, with the host's
// floating-point mode changed.
#include <cfenv>
#include <cstdio>
#include <thread>
#include <vector>

__global__ void await(volatile int* flag) {
  while (*flag == 0) continue;
}
__global__ void add(int* total, int amount) { *total += amount; }
__global__ void divide(float* out, float a, float b) { *out = a / b; }

int main() {
  fesetround(FE_DOWNWARD);
  int* flag;
  cudaMallocManaged(&flag, sizeof *flag);
  *flag = 0;
  await<<<1, 1>>>(flag);  // Holds up the others if they share its stream.

  std::vector<int> totals(4);
  std::vector<std::thread> threads;
  for (int& result : totals) {
    threads.emplace_back([&result] {
      int* total;
      cudaMallocAsync(&total, sizeof *total, 0);
      cudaMemset(total, 0, sizeof *total);
      for (int i = 1; i <= 5000; ++i) add<<<1, 1>>>(total, i);
      cudaMemcpy(&result, total, sizeof result, cudaMemcpyDeviceToHost);
      cudaFreeAsync(total, 0);
    });
  }
  for (std::thread& thread : threads) thread.join();
  *flag = 1;
  divide<<<1, 1>>>(reinterpret_cast<float*>(flag), 1, 3);
  cudaStreamSynchronize(0);
  for (int total : totals) printf("%d ", total);
  printf("%x %d\n", *flag, fegetround() == FE_DOWNWARD);
}
