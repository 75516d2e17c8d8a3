// nvcc: --extended-lambda -arch=sm_89
// half, bfloat16 and fp8: arithmetic and conversions over edge and random bit patterns.
#include <cuda_bf16.h>
#include <cuda_fp16.h>
#include <cuda_fp8.h>

#include "harness.h"

constexpr int N = 2048;

template <class T, class F> __global__ void apply(const unsigned* in, unsigned* out, F f) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  T v[3];
  for (int k = 0; k < 3; ++k) memcpy(static_cast<void*>(&v[k]), &in[i + k * N], sizeof(T));
  out[i] = unsigned(raw_bits(f(v[0], v[1], v[2])));
}

template <class T, class F> void run(const char* label, const unsigned* in, unsigned* out, F f) {
  apply<T><<<N / 128, 128>>>(in, out, f);
  print_hash(label, out, N);
}
#define OP(T, ...) run<T>(#T " " #__VA_ARGS__, in, out, [] __device__(T a, T b, T c) { return __VA_ARGS__; })
using bf16 = __nv_bfloat16;
using bf162 = __nv_bfloat162;
using byte = unsigned char;

int main() {
  const unsigned edge[] = {0, 0x8000, 1, 0x3ff, 0x3c00, 0x3f80, 0x7bff, 0x7c00, 0xfc00, 0x7f7f, 0x7f80, 0x7fff};
  auto pick = [&](unsigned r) { return r & 3 ? r >> 16 : edge[(r >> 8) % 12]; };
  unsigned* in = upload(tabulate<unsigned>(3 * N, [&](int i) { return pick(mix(i)) | pick(mix(~i)) << 16; }));
  unsigned* out = zeros<unsigned>(N);
  OP(half, __hadd(a, b));
  OP(half, __hmul(a, b));
  OP(half, __hfma(a, b, c));
  OP(half, __hadd_sat(a, b));
  OP(half, __hfma_relu(a, b, c));
  OP(half, __hmax(a, b));
  OP(half, __hmin_nan(a, b));
  OP(half, __half2float(a));
  OP(half, __half2int_rn(a));
  OP(half2, __hfma2(a, b, c));
  OP(half2, __hsub2(a, __lowhigh2highlow(b)));
  OP(half2, __hltu2(a, b));
  OP(float, __float2half_rn(a));
  OP(float, __float2half_rz(a));
  OP(float, __float2half_ru(a));
  OP(float, __float2half_rd(a));
  OP(float, __floats2half2_rn(a, b));
  OP(float, __float2bfloat16_rn(a));
  OP(float, __float2bfloat16_rz(a));
  OP(bf16, __hadd(a, b));
  OP(bf16, __hmul(a, b));
  OP(bf162, __hfma2(a, b, c));
  OP(bf162, __hmax2(a, b));
  OP(half, __nv_fp8_e4m3(__half2float(a)).__x);
  OP(half, __nv_fp8_e5m2(a).__x);
  OP(byte, __nv_cvt_fp8_to_halfraw(a, __NV_E4M3).x);
  OP(byte, __nv_cvt_fp8_to_halfraw(a, __NV_E5M2).x);
}
