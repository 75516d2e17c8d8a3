// nvcc:
// Device-side printf, the device heap, and a failing assert (whose message goes to standard error).
#include <cassert>

#include "harness.h"

__global__ void formats(int n, double x) {
  printf("integers: %d %5u %-5i| %05x %#o %+lld %hd\n", -n, n, n, n, n, n * -1000000000000ll, short(-n));
  printf("floats: %f %.2e %g %10.3f %a\n", x, x, x * 1e-9, float(x), x);
  printf("text: %s %c %.3s %8s| 100%%\n", "hello", 'A' + n % 26, "abcdef", "pad");
  int with_two = printf("two arguments: %d %d\n", 1, 2), with_none = printf("no arguments\n");
  printf("printf returned: %d %d\n", with_two, with_none);
}

__global__ void in_turn() {
  for (int t = 0; t < 70; t += 33) {
    if (threadIdx.x == t) printf("thread: %d\n", t);
    __syncthreads();
  }
}

__global__ void allocate(int** rows) {
  int n = threadIdx.x + 1;
  rows[threadIdx.x] = static_cast<int*>(malloc(n * sizeof(int)));
  assert(rows[threadIdx.x] && size_t(rows[threadIdx.x]) % 16 == 0);
  for (int i = 0; i < n; ++i) rows[threadIdx.x][i] = i * n;
}

__global__ void sum_and_free(int** rows, int* total) {
  for (int i = 0; i <= threadIdx.x; ++i) atomicAdd(total, rows[threadIdx.x][i]);
  free(rows[threadIdx.x]);
}

__global__ void too_much() { printf("64 MiB from the default heap: %s\n", malloc(64 << 20) ? "given" : "refused"); }

__global__ void fail(int limit) { assert(threadIdx.x < limit); }

int main() {
  formats<<<1, 1>>>(42, 1234.5678);
  printf("host: before the synchronize\n");
  CHECK(cudaDeviceSynchronize());
  in_turn<<<1, 70>>>();
  CHECK(cudaDeviceSynchronize());
  int** rows = zeros<int*>(40);
  int* total = zeros<int>(1);
  allocate<<<1, 40>>>(rows);
  sum_and_free<<<1, 40>>>(rows, total);
  printf("heap across kernels: %d\n", download(total, 1)[0]);
  too_much<<<1, 1>>>();
  CHECK(cudaDeviceSynchronize());
  fail<<<1, 8>>>(7);
  printf("assert: %s\n", cudaGetErrorName(cudaDeviceSynchronize()));
  printf("afterwards: %s\n", cudaGetErrorName(cudaMemset(total, 0, 4)));
}
