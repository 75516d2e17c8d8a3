// Escape counts of the Mandelbrot set: neighbouring threads leave the loop at different times.
#include "bench.cuh"

#ifdef BENCH_KERNELS
__global__ void mandelbrot(int w, int h, float left, float top, float step, int limit,
                           GLOBAL int* counts) {
  int px = GLOBAL_X, py = GLOBAL_Y;
  if (px >= w || py >= h) return;
  float cx = left + px * step, cy = top + py * step;
  float x = 0.0f, y = 0.0f;
  int count = 0;
  while (count < limit && x * x + y * y <= 4.0f) {
    float next = x * x - y * y + cx;
    y = 2.0f * x * y + cy;
    x = next;
    count++;
  }
  counts[py * w + px] = count;
}
#endif

#ifdef BENCH_HOST
int main(int argc, char** argv) {
  Bench bench("mandelbrot", argc, argv);
  const int w = bench.pick(120, 960), h = w * 3 / 4, limit = 256, passes = bench.pick(3, 6);
  const float left = -2.1f, top = -1.1f, step = 2.9f / w;
  Array<int> counts(w * h);
  const dim3 grid(blocks_for(w, 16), blocks_for(h, 16)), block(16, 16);
  auto run = [&] { LAUNCH(mandelbrot, grid, block, w, h, left, top, step, limit, counts.dev); };

  run();
  counts.upload();
  bench.start();
  for (int p = 0; p < passes; p++) run();
  bench.stop();

  // Fused multiply-adds round differently, which moves a few slow points on the set's edge.
  counts.download();
  int different = 0;
  bool ok = true;
  for (int i = 0; i < w * h; i++) {
    float cx = left + i % w * step, cy = top + i / w * step, x = 0, y = 0;
    int want = 0;
    for (; want < limit && x * x + y * y <= 4; want++) {
      float next = x * x - y * y + cx;
      y = 2 * x * y + cy, x = next;
    }
    different += counts[i] != want;
    ok &= want < 16 ? abs(counts[i] - want) <= 1 : counts[i] >= 15 && counts[i] <= limit;
  }
  return bench.report(ok && different <= w * h / 100);
}
#endif
