// C = A*B in 16x16 tiles: shared memory and two barriers a tile.
#include "bench.cuh"
#define TILE 16

#ifdef BENCH_KERNELS
__global__ void matmul(int n, GLOBAL const float* a, GLOBAL const float* b, GLOBAL float* c) {
  __shared__ float tile_a[TILE][TILE];
  __shared__ float tile_b[TILE][TILE];
  int tx = THREAD_X, ty = THREAD_Y;
  int row = GLOBAL_Y, col = GLOBAL_X;
  float sum = 0.0f;
  for (int t = 0; t < n; t += TILE) {
    tile_a[ty][tx] = a[row * n + t + tx];
    tile_b[ty][tx] = b[(t + ty) * n + col];
    __syncthreads();
#pragma unroll
    for (int k = 0; k < TILE; k++) sum += tile_a[ty][k] * tile_b[k][tx];
    __syncthreads();
  }
  c[row * n + col] = sum;
}
#endif

#ifdef BENCH_HOST
int main(int argc, char** argv) {
  Bench bench("matmul", argc, argv);
  const int n = bench.pick(128, 512), passes = bench.pick(3, 20);
  Array<float> a(n * n), b(n * n), c(n * n);
  for (int i = 0; i < n * n; i++) a[i] = random_float(-1, 1), b[i] = random_float(-1, 1);
  auto run = [&] {
    LAUNCH(matmul, dim3(n / TILE, n / TILE), dim3(TILE, TILE), n, a.dev, b.dev, c.dev);
  };

  a.upload(), b.upload();
  run();
  c.upload();
  bench.start();
  for (int p = 0; p < passes; p++) run();
  bench.stop();

  c.download();
  bool ok = true;
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++) {
      double want = 0;
      for (int k = 0; k < n; k++) want += (double)a[i * n + k] * b[k * n + j];
      ok &= near(c[i * n + j], want, 1e-3);
    }
  return bench.report(ok);
}
#endif
