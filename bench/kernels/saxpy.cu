// y = a*x + y, one element a thread: memory traffic and the cost of starting threads.
#include "bench.cuh"

#ifdef BENCH_KERNELS
__global__ void saxpy(int n, float a, GLOBAL const float* x, GLOBAL float* y) {
  int i = GLOBAL_X;
  if (i < n) y[i] = a * x[i] + y[i];
}
#endif

#ifdef BENCH_HOST
int main(int argc, char** argv) {
  Bench bench("saxpy", argc, argv);
  const int n = bench.pick(400000, 4000000), passes = bench.pick(4, 200);
  const float a = 0.37f;
  Array<float> x(n), y(n);
  for (int i = 0; i < n; i++) x[i] = random_float(0.5f, 2), y[i] = random_float(0.5f, 2);
  std::vector<double> want(n);
  for (int i = 0; i < n; i++) want[i] = y[i] + (double)passes * a * x[i];
  auto run = [&] { LAUNCH(saxpy, blocks_for(n, 256), 256, n, a, x.dev, y.dev); };

  x.upload(), y.upload();
  run();
  y.upload();
  bench.start();
  for (int p = 0; p < passes; p++) run();
  bench.stop();

  y.download();
  bool ok = true;
  for (int i = 0; i < n; i++) ok &= near(y[i], want[i], 1e-4 * want[i]);
  return bench.report(ok);
}
#endif
