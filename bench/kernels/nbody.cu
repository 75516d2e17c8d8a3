// All-pairs gravity, one body a thread: a long uniform loop of arithmetic with rsqrt.
#include "bench.cuh"
#define SOFTENING 0.01f

#ifdef BENCH_KERNELS
__global__ void nbody(int n, GLOBAL const float4* body, GLOBAL float4* accel) {
  int i = GLOBAL_X;
  if (i >= n) return;
  float4 me = body[i];
  float ax = 0.0f, ay = 0.0f, az = 0.0f;
  for (int j = 0; j < n; j++) {
    float4 other = body[j];
    float dx = other.x - me.x, dy = other.y - me.y, dz = other.z - me.z;
    float inv = rsqrtf(dx * dx + dy * dy + dz * dz + SOFTENING);
    float pull = other.w * inv * inv * inv;
    ax += dx * pull;
    ay += dy * pull;
    az += dz * pull;
  }
  accel[i] = make_float4(ax, ay, az, 0.0f);
}
#endif

#ifdef BENCH_HOST
int main(int argc, char** argv) {
  Bench bench("nbody", argc, argv);
  const int n = bench.pick(768, 6000), passes = bench.pick(3, 6);
  Array<float4> body(n), accel(n);
  for (int i = 0; i < n; i++)
    body[i] = {random_float(-1, 1), random_float(-1, 1), random_float(-1, 1),
               random_float(0.5f, 1.5f) / n};
  auto run = [&] { LAUNCH(nbody, blocks_for(n, 128), 128, n, body.dev, accel.dev); };

  body.upload();
  run();
  accel.upload();
  bench.start();
  for (int p = 0; p < passes; p++) run();
  bench.stop();

  accel.download();
  bool ok = true;
  for (int i = 0; i < n; i++) {
    double ax = 0, ay = 0, az = 0;
    for (int j = 0; j < n; j++) {
      double dx = body[j].x - body[i].x, dy = body[j].y - body[i].y, dz = body[j].z - body[i].z;
      double square = dx * dx + dy * dy + dz * dz + SOFTENING;
      double pull = body[j].w / (square * sqrt(square));
      ax += dx * pull, ay += dy * pull, az += dz * pull;
    }
    ok &= near(accel[i].x, ax, 2e-5) && near(accel[i].y, ay, 2e-5) && near(accel[i].z, az, 2e-5);
  }
  return bench.report(ok);
}
#endif
