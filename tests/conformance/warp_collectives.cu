// nvcc: --extended-lambda -arch=sm_80
// Shuffles, votes, match and redux, on whole warps and on parts of them.

#include "harness.h"

constexpr int N = 96;
constexpr unsigned ALL = 0xffffffff;

template <class F> __global__ void apply(u64* out, F f) { out[threadIdx.x] = f(mix(threadIdx.x), threadIdx.x % 32); }

template <class F> void run(const char* label, u64* out, F f) {
  apply<<<1, N>>>(out, f);
  print_hash(label, out, N);
}
#define WARP(name, ...) run(name, out, [] __device__(unsigned v, unsigned lane) -> u64 { __VA_ARGS__; })

int main() {
  u64* out = zeros<u64>(N);
  WARP("shfl index", return __shfl_sync(ALL, v, lane * 7 + 3));
  WARP("shfl index width 8", return __shfl_sync(ALL, v, 11, 8));
  WARP("shfl up", return __shfl_up_sync(ALL, v, 5));
  WARP("shfl down width 16", return __shfl_down_sync(ALL, v, 3, 16));
  WARP("shfl xor width 4", return __shfl_xor_sync(ALL, v, 6, 4));
  WARP("shfl double", return raw_bits(__shfl_xor_sync(ALL, v * 0.25, 17)));
  WARP("shfl in two branches", if (lane & 1) return __shfl_sync(0xaaaaaaaa, v, 31); return __shfl_xor_sync(0x55555555, v, 2));
  WARP("shfl across branches", if (lane < 10) return __shfl_sync(ALL, v, 20) + 1; return __shfl_sync(ALL, ~v, 3));
  WARP("ballot", return __ballot_sync(ALL, v & 4));
  WARP("ballot of a part", return lane < 20 ? __ballot_sync(0xfffff, v & 1) : 0);
  WARP("any all uni", return __any_sync(ALL, v % 29 == 0) + 2 * __all_sync(ALL, v % 31) + 4 * __uni_sync(ALL, lane < 40));
  WARP("match any", return __match_any_sync(ALL, v % 5));
  WARP("match any 64", return __match_any_sync(ALL, u64(v % 3) << 40));
  WARP("match all", int same; u64 m = __match_all_sync(ALL, threadIdx.x / 48, &same); return m * 2 + (same != 0));
  WARP("redux add", return __reduce_add_sync(ALL, v));
  WARP("redux min signed", return unsigned(__reduce_min_sync(ALL, int(v))));
  WARP("redux max unsigned", return __reduce_max_sync(ALL, v));
  WARP("redux bitwise", return __reduce_and_sync(ALL, v | 0xf0f0) + __reduce_or_sync(ALL, v & v >> 9 & v >> 17 & v << 5) + __reduce_xor_sync(ALL, v));
  WARP("redux by group", return __reduce_add_sync(__match_any_sync(ALL, v & 3), lane));
}
