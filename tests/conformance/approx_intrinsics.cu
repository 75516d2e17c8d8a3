// nvcc: --extended-lambda
// The fast-math intrinsics and the approximate instructions under them, bit for bit.
#include <cmath>

#include "harness.h"

constexpr int N = 4096;

template <class F> __global__ void apply(const float* x, float* out, F f) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  out[i] = f(x[i], x[N - 1 - i]);
}

template <class F> void run(const char* label, const float* x, const float* special, float* out, F f) {
  apply<<<N / 256, 256>>>(x, out, f);
  std::vector<float> h = download(out, N);
  apply<<<N / 256, 256>>>(special, out, f);
  printf("%s: sweep %08x sample %a special %08x\n", label, fnv(h.data(), N * 4), h[3001],
         fnv(download(out, N).data(), N * 4));
}
#define FN(e) run(#e, x, special, out, [] __device__(float a, float b) { return e; })
#define PTX(op)                                                \
  run(op, x, special, out, [] __device__(float a, float) {     \
    float r;                                                   \
    asm(op " %0, %1;" : "=f"(r) : "f"(a));                     \
    return r;                                                  \
  })

int main() {
  const float edge[] = {0.f, -0.f, 1.f, -1.f, 1e-40f, -1e-40f, 0x1p-126f, 2.f, 3e38f, -130.f, INFINITY, -INFINITY, NAN};
  float* x = upload(tabulate<float>(N, [](int i) { return (i - 1500) / 317.0; }));
  float* special = upload(tabulate<float>(N, [&](int i) { return edge[mix(i) % 13]; }));
  float* out = zeros<float>(N);
  PTX("ex2.approx.ftz.f32");
  PTX("lg2.approx.ftz.f32");
  PTX("rcp.approx.ftz.f32");
  PTX("rsqrt.approx.ftz.f32");
  PTX("sqrt.approx.ftz.f32");
  PTX("sin.approx.ftz.f32");
  PTX("cos.approx.ftz.f32");
  PTX("tanh.approx.f32");
  FN(__expf(a));
  FN(__exp10f(a));
  FN(__logf(a));
  FN(__log2f(a));
  FN(__sinf(a));
  FN(__cosf(a));
  FN(__tanf(a));
  FN(__powf(a, b));
  FN(__fdividef(a, b));
  FN(rsqrtf(a));
}
