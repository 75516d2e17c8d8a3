// nvcc: --extended-lambda
// IEEE arithmetic and conversions in each rounding mode, with zeros, denormals, infinities and NaN.
#include <cmath>

#include "harness.h"

constexpr int N = 14, TRIPLES = N * N * N;

template <class T, class F> __global__ void apply(const T* v, u64* out, F f) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < TRIPLES) out[i] = raw_bits(f(v[i % N], v[i / N % N], v[i / (N * N)]));
}

template <class T, class F> void run(const char* label, const T* v, u64* out, F f) {
  apply<<<(TRIPLES + 255) / 256, 256>>>(v, out, f);
  print_hash(label, out, TRIPLES);
}
#define F32(e) run(#e, f, out, [] __device__(float a, float b, float c) { return e; })
#define F64(e) run(#e, d, out, [] __device__(double a, double b, double c) { return e; })
#define MODES(T, fn, args) T(fn##rn args); T(fn##rz args); T(fn##ru args); T(fn##rd args)

// Which NaN comes out is asked separately, below.
__device__ double plain(double x) { return isnan(x) ? -12345.0 : x; }
#define MODES64(fn, args) F64(plain(fn##rn args)); F64(plain(fn##rz args)); F64(plain(fn##ru args)); F64(plain(fn##rd args))

__global__ void nans(const float* f, const double* d, u64* out) {
  out[0] = raw_bits(__fmul_rn(f[0], f[12]));
  out[1] = raw_bits(__fadd_rn(f[13], f[2]));
  out[2] = raw_bits(__dmul_rn(d[0], d[12]));
  out[3] = raw_bits(__dadd_rn(d[13], d[2]));
  out[4] = raw_bits(double(f[13]));
  out[5] = raw_bits(float(d[13]));
  out[6] = raw_bits(__float2int_rz(f[13]));
  out[7] = raw_bits(__float2ll_rz(f[13]));
  out[8] = raw_bits(__double2int_rz(d[13]));
}

int main() {
  float* f = upload<float>({0.f, -0.f, 1.f, -1.5f, 2.5f, 0.1f, 0x1.fffffep-1f, 0x1p-149f, -0x1.8p-127f, 0x1p-126f,
                            -3e9f, 0x1.fffffep127f, INFINITY, bit_cast<float>(0x7fc12345u)});
  double* d = upload<double>({0., -0., 1., -1.5, 2.5, 0.1, 0x1.000001p0, 0x1p-1074, -0x1.8p-1023, 0x1.4p-148, -1e19,
                              0x1.fffffffffffffp1023, INFINITY, bit_cast<double>(0x7ff8123400000001ull)});
  u64* out = zeros<u64>(TRIPLES);
  MODES(F32, __fadd_, (a, b));
  MODES(F32, __fmul_, (a, b));
  MODES(F32, __fmaf_, (a, b, c));
  MODES(F32, __fdiv_, (a, b));
  MODES(F32, __fsqrt_, (a));
  MODES(F32, __float2int_, (a));
  MODES(F32, __float2ull_, (a));
  MODES(F32, __int2float_, (__float_as_int(a)));
  F32(__saturatef(a));
  F32(fminf(a, b));
  F32(fmaxf(a, b));
  F32((a < b) + 2 * (a == b) + 4 * !(a >= b) + 8 * (a != b));
  MODES64(__dadd_, (a, b));
  MODES64(__dmul_, (a, b));
  MODES64(__fma_, (a, b, c));
  MODES64(__ddiv_, (a, b));
  MODES64(__dsqrt_, (a));
  MODES(F64, __double2float_, (a));
  MODES(F64, __double2uint_, (a));
  MODES(F64, __ll2double_, (__double_as_longlong(a)));
  nans<<<1, 1>>>(f, d, out);
  const char* names[] = {"float 0*inf", "float nan+1", "double 0*inf", "double nan+1", "float nan to double",
                         "double nan to float", "float nan to int", "float nan to int64", "double nan to int"};
  std::vector<u64> h = download(out, 9);
  for (int i = 0; i < 9; ++i) printf("%s: %llx\n", names[i], h[i]);
}
