// Heat diffusion on a 2-D grid, five points, two buffers swapped each step.
#include "bench.cuh"

#ifdef BENCH_KERNELS
__global__ void stencil(int w, int h, float rate, GLOBAL const float* in, GLOBAL float* out) {
  int x = GLOBAL_X, y = GLOBAL_Y;
  if (x < 1 || y < 1 || x >= w - 1 || y >= h - 1) return;
  int i = y * w + x;
  float centre = in[i];
  out[i] = centre + rate * (in[i - 1] + in[i + 1] + in[i - w] + in[i + w] - 4.0f * centre);
}
#endif

#ifdef BENCH_HOST
int main(int argc, char** argv) {
  Bench bench("stencil", argc, argv);
  const int w = bench.pick(400, 1500), h = bench.pick(250, 1000), steps = bench.pick(6, 400);
  const float rate = 0.05f;
  Array<float> a(w * h), b(w * h);
  for (int i = 0; i < w * h; i++) a[i] = b[i] = random_float(1, 100);
  std::vector<float> ref_a(a.host, a.host + w * h), ref_b = ref_a;
  const dim3 grid(blocks_for(w, 32), blocks_for(h, 8)), block(32, 8);
  auto run = [&](Array<float>& in, Array<float>& out) {
    LAUNCH(stencil, grid, block, w, h, rate, in.dev, out.dev);
  };

  a.upload(), b.upload();
  run(a, b);
  b.upload();
  bench.start();
  for (int s = 0; s < steps; s += 2) run(a, b), run(b, a);
  bench.stop();

  a.download();
  float *in = ref_a.data(), *out = ref_b.data();
  for (int s = 0; s < steps; s++, std::swap(in, out))
    for (int y = 1; y < h - 1; y++)
      for (int i = y * w + 1; i < y * w + w - 1; i++)
        out[i] = in[i] + rate * (in[i - 1] + in[i + 1] + in[i - w] + in[i + w] - 4 * in[i]);
  bool ok = true;
  for (int i = 0; i < w * h; i++) ok &= near(a[i], in[i], 1e-3);
  return bench.report(ok);
}
#endif
