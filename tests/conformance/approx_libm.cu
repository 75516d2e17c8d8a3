// nvcc: --extended-lambda
// Math library functions that start from the hardware's ex2, lg2, rcp or rsqrt approximations.
#include <cmath>

#include "harness.h"

constexpr int N = 1024;

template <class T, class F> __global__ void apply(const T* x, T* out, F f) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  T r = f(x[i], x[(i * 37 + 11) % N]);
  out[i] = isnan(r) ? T(-12345) : r;
}

template <class T, class F> void run(const char* label, const T* x, F f) {
  T* out = zeros<T>(N);
  apply<<<N / 128, 128>>>(x, out, f);
  std::vector<T> h = download(out, N);
  printf("%s: %08x sample %a\n", label, fnv(h.data(), N * sizeof(T)), double(h[500]));
  CHECK(cudaFree(out));
}
#define F32(e) run(#e, f, [] __device__(float a, float b) { return e; })
#define F64(e) run(#e, d, [] __device__(double a, double b) { return e; })

int main() {
  const double edge[] = {0., -0., 1., -1., 1e-42, 88.7, -103., 1e22, INFINITY, -INFINITY, NAN};
  auto input = [&](int i) { return i < 11 ? edge[i] : (i - 400) / 131.0; };
  float* f = upload(tabulate<float>(N, input));
  double* d = upload(tabulate<double>(N, input));
  F32(expf(a));
  F32(exp2f(a));
  F32(expm1f(a));
  F32(powf(a, b));
  F32(erff(a));
  F32(tanf(a));
  F32(tanhf(a));
  F32(asinf(a));
  F32(atanf(a));
  F32(cbrtf(a));
  F32(lgammaf(a));
  F32(fmodf(a, b));
  F64(log(a));
  F64(log1p(a));
  F64(pow(a, b));
  F64(erf(a));
  F64(tan(a));
  F64(tanh(a));
  F64(acos(a));
  F64(cbrt(a));
  F64(rsqrt(a));
  F64(hypot(a, b));
}
