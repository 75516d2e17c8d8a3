// nvcc: --extended-lambda
// Integer and bit operations over every triple of edge values, one kernel for each.
#include <climits>

#include "harness.h"

constexpr int N = 12, TRIPLES = N * N * N;

template <class T, class F> __global__ void apply(const T* v, u64* out, F f) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < TRIPLES) out[i] = raw_bits(f(v[i % N], v[i / N % N], v[i / (N * N)]));
}

template <class T, class F> void run(const char* label, const T* v, u64* out, F f) {
  apply<<<(TRIPLES + 127) / 128, 128>>>(v, out, f);
  print_hash(label, out, TRIPLES);
}
#define OP32(name, e) run(name, v32, out, [] __device__(u32 a, u32 b, u32 c) { return e; })
#define OP64(name, e) run(name, v64, out, [] __device__(u64 a, u64 b, u64 c) { return e; })

int main() {
  u32* v32 = upload<u32>({0, 1, 2, 31, 32, 0x80, 0xffff, 0x800000, 0x7fffffff, 0x80000000, 0xdeadbeef, ~0u});
  u64* v64 = upload<u64>({0, 1, 3, 63, 64, 0xffffffff, 1ull << 32, 0x0123456789abcdef, ~0ull >> 1, 1ull << 63,
                          0xfedcba9876543210, ~0ull});
  u64* out = zeros<u64>(TRIPLES);
  OP32("mad32", a * b + c);
  OP32("udiv32", b ? a / b : c);
  OP32("sdiv32", b && !(int(a) == INT_MIN && int(b) == -1) ? int(a) / int(b) : 0);
  OP32("srem32", b && int(b) != -1 ? int(a) % int(b) : 0);
  OP32("div by constant", u32(int(a) / 7) + b % 1000u);
  OP32("mulhi", __mulhi(a, b));
  OP32("umulhi", __umulhi(a, b));
  OP32("mul24", __mul24(a, b));
  OP32("umul24", __umul24(a, b));
  OP32("mul wide", i64(int(a)) * int(b));
  OP32("hadd", __hadd(int(a), int(b)));
  OP32("urhadd", __urhadd(a, b));
  OP32("sad", __sad(a, b, c));
  OP32("shifts32", (a << (c & 31)) ^ (b >> (c & 31)) ^ u32(int(a) >> (b & 31)));
  OP32("funnel left wrap", __funnelshift_l(a, b, c));
  OP32("funnel right clamp", __funnelshift_rc(a, b, c));
  OP32("byte_perm", __byte_perm(a, b, c & 0x7777));
  OP32("logic3", (a & b) | (~a & c));
  OP32("clz ffs popc", __clz(a) | __ffs(b) << 8 | __popc(c) << 16);
  OP32("brev", __brev(a));
  OP32("clamp signed", min(max(int(a), int(b)), int(c)));
  OP32("sign extension", int((signed char)a) + int(short(b)));
  OP32("dp4a", __dp4a(int(a), int(b), int(c & 0xffff)));
  OP32("vaddss4", __vaddss4(a, b));
  OP32("vabsdiffu2", __vabsdiffu2(a, b));
  OP64("mad64", a * b + c);
  OP64("udiv64", b ? a / b : c);
  OP64("srem64", b && i64(b) != -1 ? i64(a) % i64(b) : 0);
  OP64("mul64hi", __mul64hi(a, b));
  OP64("umul64hi", __umul64hi(a, b));
  OP64("shifts64", (a << (c & 63)) ^ u64(i64(b) >> (c & 63)));
  OP64("compare64", (a < b) + 2 * (i64(a) < i64(b)) + 4 * (b == c));
  OP64("bits64", __brevll(a) ^ u64(__clzll(b) | __ffsll(b) << 8 | __popcll(c) << 16));
  OP64("int128", u64((((unsigned __int128)a << 64 | b) / (c | 1)) >> 17));
}
