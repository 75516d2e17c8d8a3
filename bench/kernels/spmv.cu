// Sparse matrix (CSR) times vector, one row a thread: gathers, and rows of unequal length.
#include "bench.cuh"

#ifdef BENCH_KERNELS
__global__ void spmv(int rows, GLOBAL const int* start, GLOBAL const int* column,
                     GLOBAL const float* value, GLOBAL const float* x, GLOBAL float* y) {
  int row = GLOBAL_X;
  if (row >= rows) return;
  float sum = 0.0f;
  int end = start[row + 1];
  for (int k = start[row]; k < end; k++) sum += value[k] * x[column[k]];
  y[row] = sum;
}
#endif

#ifdef BENCH_HOST
int main(int argc, char** argv) {
  Bench bench("spmv", argc, argv);
  const int rows = bench.pick(40000, 200000), passes = bench.pick(4, 160);
  Array<int> start(rows + 1);
  for (int r = 0; r < rows; r++) start[r + 1] = start[r] + 1 + random_bits() % 32;
  Array<int> column(start[rows]);
  Array<float> value(start[rows]), x(rows), y(rows);
  for (int r = 0; r < rows; r++) {
    x[r] = random_float(-1, 1);
    for (int k = start[r]; k < start[r + 1]; k++) {
      column[k] = (r + rows - 2048 + random_bits() % 4096) % rows;  // A band about the diagonal.
      value[k] = random_float(-1, 1);
    }
    std::sort(&column[start[r]], &column[start[r + 1]]);
  }
  auto run = [&] {
    LAUNCH(spmv, blocks_for(rows, 128), 128, rows, start.dev, column.dev, value.dev, x.dev, y.dev);
  };

  start.upload(), column.upload(), value.upload(), x.upload();
  run();
  y.upload();
  bench.start();
  for (int p = 0; p < passes; p++) run();
  bench.stop();

  y.download();
  bool ok = true;
  for (int r = 0; r < rows; r++) {
    double want = 0;
    for (int k = start[r]; k < start[r + 1]; k++) want += (double)value[k] * x[column[k]];
    ok &= near(y[r], want, 2e-5);
  }
  return bench.report(ok);
}
#endif
