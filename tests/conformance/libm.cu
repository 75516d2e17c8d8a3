// nvcc: --extended-lambda
// Math library functions built only on correctly rounded instructions. The others are in approx_libm.cu.
#include <cmath>

#include "harness.h"

constexpr int N = 512;

template <class T, class F> __global__ void apply(const T* x, T* out, F f) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  T r = f(x[i], x[(i * 37 + 11) % N]);
  out[i] = isnan(r) ? T(-12345) : r;
}

template <class T, class F> void run(const char* label, const T* x, F f) {
  T* out = zeros<T>(N);
  apply<<<N / 128, 128>>>(x, out, f);
  std::vector<T> h = download(out, N);
  printf("%s: %08x sample %a\n", label, fnv(h.data(), N * sizeof(T)), double(h[400]));
  CHECK(cudaFree(out));
}
#define F32(e) run(#e, f, [] __device__(float a, float b) { return e; })
#define F64(e) run(#e, d, [] __device__(double a, double b) { return e; })

int main() {
  const double edge[] = {0., -0., 1., -1., 1e-42, 1e-310, 105616., -3e9, 1e22, 709.5, -745., INFINITY, -INFINITY, NAN};
  auto input = [&](int i) { return i < 14 ? edge[i] : (i - 200) / 23.0; };
  float* f = upload(tabulate<float>(N, input));
  double* d = upload(tabulate<double>(N, input));
  F32(sinf(a));
  F32(cosf(a));
  F32(sinpif(a));
  F32(logf(a));
  F32(log2f(a));
  F32(log1pf(a));
  F32(atan2f(a, b));
  F32(hypotf(a, b));
  F32(roundf(a));
  F32(nextafterf(a, b));
  F32(ldexpf(a, -130));
  F64(sin(a));
  F64(cos(a));
  F64(cospi(a));
  F64(exp(a));
  F64(exp2(a));
  F64(expm1(a));
  F64(sinh(a));
  F64(atan2(a, b));
  F64(fmod(a, b));
  F64(logb(a));
}
