// 256-bin histogram of bytes: atomics in shared memory, then one global atomic a bin and block.
#include "bench.cuh"
#define BINS 256

#ifdef BENCH_KERNELS
__global__ void histogram(int n, GLOBAL const unsigned char* data, GLOBAL unsigned* bins) {
  __shared__ unsigned mine[BINS];
  int t = THREAD_X;
  mine[t] = 0;
  __syncthreads();
  for (int i = GLOBAL_X; i < n; i += GLOBAL_SIZE_X) atomicAdd(&mine[data[i]], 1u);
  __syncthreads();
  atomicAdd(&bins[t], mine[t]);
}
#endif

#ifdef BENCH_HOST
int main(int argc, char** argv) {
  Bench bench("histogram", argc, argv);
  const int n = bench.pick(700000, 8000000), passes = bench.pick(4, 24);
  Array<unsigned char> data(n);
  Array<unsigned> bins(BINS);
  for (int i = 0; i < n; i++) data[i] = random_bits() % 128 + random_bits() % 129;
  auto run = [&] { LAUNCH(histogram, blocks_for(n, 32 * BINS), BINS, n, data.dev, bins.dev); };

  data.upload(), bins.upload();
  run();
  bins.upload();
  bench.start();
  for (int p = 0; p < passes; p++) run();
  bench.stop();

  bins.download();
  unsigned want[BINS] = {};
  for (int i = 0; i < n; i++) want[data[i]] += passes;
  return bench.report(std::equal(want, want + BINS, bins.host));
}
#endif
