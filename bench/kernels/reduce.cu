// Sum of each block's elements by a tree in shared memory: many barriers, shrinking active set.
#include "bench.cuh"
#define BLOCK 256

#ifdef BENCH_KERNELS
__global__ void reduce(int n, GLOBAL const float* in, GLOBAL float* sums) {
  __shared__ float partial[BLOCK];
  int t = THREAD_X;
  int i = BLOCK_X * 2 * BLOCK + t;
  float sum = i < n ? in[i] : 0.0f;
  if (i + BLOCK < n) sum += in[i + BLOCK];
  partial[t] = sum;
  __syncthreads();
  for (int stride = BLOCK / 2; stride > 0; stride >>= 1) {
    if (t < stride) partial[t] += partial[t + stride];
    __syncthreads();
  }
  if (t == 0) sums[BLOCK_X] = partial[0];
}
#endif

#ifdef BENCH_HOST
int main(int argc, char** argv) {
  Bench bench("reduce", argc, argv);
  const int n = bench.pick(200000, 4000000), passes = bench.pick(4, 40);
  const int blocks = blocks_for(n, 2 * BLOCK);
  Array<float> in(n), sums(blocks);
  for (int i = 0; i < n; i++) in[i] = random_float(0.5f, 2);
  auto run = [&] { LAUNCH(reduce, blocks, BLOCK, n, in.dev, sums.dev); };

  in.upload();
  run();
  sums.upload();
  bench.start();
  for (int p = 0; p < passes; p++) run();
  bench.stop();

  sums.download();
  std::vector<double> want(blocks);
  for (int i = 0; i < n; i++) want[i / (2 * BLOCK)] += in[i];
  bool ok = true;
  for (int b = 0; b < blocks; b++) ok &= near(sums[b], want[b], 1e-5 * want[b]);
  return bench.report(ok);
}
#endif
