// nvcc:
// Thrust sort, scan and reduce, and CUB's block and device algorithms.
#include <cub/block/block_radix_sort.cuh>
#include <cub/block/block_scan.cuh>
#include <cub/device/device_histogram.cuh>
#include <thrust/copy.h>
#include <thrust/device_vector.h>
#include <thrust/reduce.h>
#include <thrust/scan.h>
#include <thrust/sort.h>

#include "harness.h"

constexpr int N = 6000;

struct IsOdd {
  __device__ bool operator()(int x) const { return x & 1; }
};

__global__ void block_algorithms(const int* in, int* sorted, int* sums) {
  using Sort = cub::BlockRadixSort<int, 64, 4>;
  using Scan = cub::BlockScan<int, 64>;
  __shared__ Sort::TempStorage sort_space;
  __shared__ Scan::TempStorage scan_space;
  int items[4], prefix[4];
  for (int k = 0; k < 4; ++k) items[k] = in[threadIdx.x * 4 + k];
  Scan(scan_space).ExclusiveSum(items, prefix);
  Sort(sort_space).Sort(items);
  for (int k = 0; k < 4; ++k) sorted[threadIdx.x * 4 + k] = items[k], sums[threadIdx.x * 4 + k] = prefix[k];
}

int main() {
  thrust::device_vector<int> v = tabulate<int>(N, [](int i) { return int(mix(i) % 20001) - 10000; }), w(N);
  int *in = v.data().get(), *out = w.data().get();
  printf("thrust reduce: %d\n", thrust::reduce(v.begin(), v.end()));
  thrust::inclusive_scan(v.begin(), v.end(), w.begin());
  print_hash("thrust scan", out, N);
  int kept = thrust::copy_if(v.begin(), v.end(), w.begin(), IsOdd()) - w.begin();
  print_hash("thrust copy_if", out, kept);

  block_algorithms<<<1, 64>>>(in, out, out + 256);
  print_hash("cub block sort", out, 256);
  print_hash("cub block scan", out + 256, 256);
  size_t bytes = 0;
  CHECK(cub::DeviceHistogram::HistogramEven(nullptr, bytes, in, out, 17, -8000, 8000, N));
  CHECK(cub::DeviceHistogram::HistogramEven(zeros<char>(bytes), bytes, in, out, 17, -8000, 8000, N));
  print_hash("cub device histogram", out, 16);

  thrust::device_vector<short> keys = v;
  thrust::sort(keys.begin(), keys.end());
  print_hash("thrust sort", keys.data().get(), N);
}
