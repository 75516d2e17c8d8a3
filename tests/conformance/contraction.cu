// nvcc: -arch=sm_90
// Products and sums that the compiler leaves in PTX for the assembler to fuse.
#include <cuda_bf16.h>
#include <cuda_fp16.h>

#include "sweep.h"

__device__ __noinline__ float2 butterfly(float a, float b, float c, float d) { return {a * b + c * d, a * b - c * d}; }
__device__ __noinline__ float2 kept(float a, float b, float c) { return {a * b - c, a * b}; }
__device__ __noinline__ float2 shared_product(float a, float b, float c, float d) { return {a * b - c, d - a * b}; }
__device__ __noinline__ float difference(float a, float b, float c, float d) { return a * b - c * d; }
__device__ __noinline__ double difference(double a, double b, double c, double d) { return a * b - c * d; }
__device__ __noinline__ double negated(double a, double b, double c) { return -(a * b) - c; }
__device__ __noinline__ float quotient(float a, float b, float c) { return a / b + c; }
__device__ __noinline__ float rough_quotient(float a, float b, float c) { return c - __fdividef(a, b); }
__device__ __noinline__ float by_constant(float a, float c) { return __fdividef(a, 3.7f) - c / 10; }
__device__ __noinline__ float logarithm(float a, float c) { return __logf(a) - c + 1 / a; }
__device__ __noinline__ float clamped(float a, float b, float c) { return __saturatef(a * b - c); }
__device__ __noinline__ float unfused(float a, float b, float c) { return __fmul_rn(a, b) - c; }
__device__ __noinline__ half2 halves(half2 a, half2 b, half2 c) { return a * b - c * a; }
__device__ __noinline__ half one_half(half a, half b, half c) { return a * b + c; }
__device__ __noinline__ nv_bfloat162 bfloats(nv_bfloat162 a, nv_bfloat162 b, nv_bfloat162 c) { return c - a * b; }

__device__ __noinline__ float3 cross(float3 u, float3 v) {
  return {u.y * v.z - u.z * v.y, u.z * v.x - u.x * v.z, u.x * v.y - u.y * v.x};
}

__device__ __noinline__ float2 escape(float cx, float cy, int limit) {
  float x = 0, y = 0;
  for (int i = 0; i < limit && x * x + y * y < 40; ++i) {
    const float next = x * x - y * y + cx;
    y = 2 * x * y + cy;
    x = next;
  }
  return {x, y};
}

__device__ __noinline__ double newton(double a, int steps) {
  double x = 0.3;
  for (int i = 0; i < steps; ++i) x = x * (1.5 - 0.5 * a * x * x) - 1e-3 * x;
  return x;
}

__device__ __noinline__ float hoisted(float a, float b, float c, int steps) {
  const float product = a * b;
  for (int i = 0; i < steps; ++i) c = c * 0.7f - product;
  return c;
}

__device__ __noinline__ float branches(float a, float b, float c) {
  const float product = a * b;
  if (c > 1) return product - c;
  return c < -1 ? sqrtf(c * c - product) : c - product;
}

__device__ __noinline__ float across_division(float a, float b, float c) {
  const float product = a * b;
  return product - c / b;
}

__device__ __noinline__ float across_shuffle(float a, float b, float c) {
  const float product = a * b;
  return product - __shfl_xor_sync(~0u, c, 1);
}

__device__ __noinline__ float2 rotations(float2 v, float2 turn, int steps) {
  for (int i = 0; i < steps; ++i) v = {v.x * turn.x - v.y * turn.y, v.x * turn.y + v.y * turn.x};
  return v;
}

__device__ __noinline__ float smaller_root(float a, float b, float c) { return (-b - sqrtf(b * b - 4 * a * c)) / (2 * a); }

__device__ __noinline__ half2 series(half2 x, half2 c, int terms) {
  half2 sum = c;
  for (int i = 0; i < terms; ++i) sum = sum * x + c;
  return sum;
}

__constant__ float gain = 1.3f;

__device__ __noinline__ float constant_factors(float a, float b, float c, int steps) {
  const float scaled = a * 3.7f, gained = b * gain;
  if (c > 1) c = sqrtf(c);
  for (int i = 0; i < steps; ++i) c = scaled - fminf(c, b) - gained;
  return c;
}

__device__ __noinline__ float2 changing_factor(float a, float b, int steps) {
  for (int i = 0; i < steps; ++i) {
    const float scaled = a * 0.3f;
    a = a > b ? sqrtf(a) : b;
    b = scaled - a;
  }
  return {a, b};
}

__device__ __noinline__ float black_scholes(float s, float x, float t) {
  const float d1 = (logf(s / x) + (0.02f + 0.5f * 0.3f * 0.3f) * t) / (0.3f * sqrtf(t));
  return s * normcdff(d1) - x * expf(-0.02f * t) * normcdff(d1 - 0.3f * sqrtf(t));
}

__device__ Outcome evaluate(int which, Operands in) {
  const float a = bit_cast<float>(in.a), b = bit_cast<float>(in.b), c = bit_cast<float>(in.c);
  const double x = bit_cast<double>(in.la), y = bit_cast<double>(in.lb), z = bit_cast<double>(in.lc);
  const float d = float(z);
  const half2 pa = bit_cast<half2>(a), pb = bit_cast<half2>(b), pc = bit_cast<half2>(c);
  const int n = in.flags % 11;
  float3 v;
  switch (which) {
    CASE(butterfly(a, b, c, d));
    CASE(kept(a, b, c));
    CASE(shared_product(a, b, c, d));
    CASE(difference(a, b, c, d));
    CASE(difference(x, y, z, double(a)));
    CASE(negated(x, y, z));
    CASE(quotient(a, b, c));
    CASE(rough_quotient(a, b, c));
    CASE(by_constant(a, c));
    CASE(logarithm(a, c));
    CASE(clamped(a, b, c));
    CASE(unfused(a, b, c));
    CASE(halves(pa, pb, pc));
    CASE(one_half(pa.x, pb.x, pc.x));
    CASE(bfloats(bit_cast<nv_bfloat162>(a), bit_cast<nv_bfloat162>(b), bit_cast<nv_bfloat162>(c)));
    CASE(v = cross({a, b, c}, {d, float(x), float(y)}), make_float2(v.x + v.y, v.z));
    CASE(escape(a, b, n));
    CASE(newton(x, n));
    CASE(hoisted(a, b, c, n));
    CASE(branches(a, b, c));
    CASE(across_division(a, b, c));
    CASE(across_shuffle(a, b, c));
    CASE(rotations({a, b}, {c, d}, n));
    CASE(smaller_root(a, b, c));
    CASE(series(pa, pb, n));
    CASE(constant_factors(a, b, c, n));
    CASE(changing_factor(a, b, n));
    CASE(black_scholes(fabsf(a), fabsf(b), fabsf(c)));
  }
  return {};
}
