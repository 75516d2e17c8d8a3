// Runs each case of a program's `evaluate` over awkward operands, and prints a hash for each.
// `program FILE` also writes the operands and every result to FILE, to find what differs.
#pragma once

#include <cmath>

#include "harness.h"

struct Operands {
  u32 a, b, c, flags;
  u64 la, lb, lc;
};

struct Outcome {
  const char* label;  // Null after the last case.
  u64 bits;
};

// Which of two double NaNs an operation keeps depends on how ptxas orders its operands.
template <class T> __device__ u64 bits_of(T value) { return raw_bits(value); }
__device__ u64 bits_of(double value) { return isnan(value) ? ~0ull : raw_bits(value); }

constexpr int kFirstCase = __COUNTER__ + 1;
#define NEXT_CASE case __COUNTER__ - kFirstCase
#define CASE(...) NEXT_CASE : return {#__VA_ARGS__, bits_of((__VA_ARGS__))}

__device__ Outcome evaluate(int which, Operands in);

constexpr int kThreads = 4096;
constexpr int kLongestLabel = 256;

__global__ void sweep(int which, const Operands* in, u64* out, char* label) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  const Outcome outcome = evaluate(which, in[i]);
  out[i] = outcome.bits;
  if (i > 0) return;
  for (const char* c = outcome.label; c != nullptr && *c != 0; ++c) *label++ = *c;
  *label = 0;
}

template <class T, size_t N> T pick(const T (&values)[N], u32 r) { return values[r % N]; }

inline double moderate(u32 r) { return ldexp(int(r) / 0x1p31, mix(r) % 12 - 3); }

inline u32 half_operand(u32 r) {
  const u32 edges[] = {0,      0x8000, 1,      0x83ff, 0x400,  0x3c00, 0xbc00, 0x3800, 0x7bff, 0x7c00,
                       0xfc00, 0x7e01, 0x3f80, 0xbf80, 0x7f7f, 0x7f80, 0xff80, 0xffc1, 0x7f,   0x80};
  return r % 3 == 0 ? pick(edges, r / 3) : (r >> 16 & 0x8fff) + 0x3800;
}

inline u32 word_operand(u32 kind, u32 r) {
  const u32 integers[] = {0, 1, 2, 0x7f, 0x80, 0xff, 0x7fff, 0x8000, 0xffff, 0x10000, 0x7fffff, 0x800000,
                          0x1000001, 0x7fffffff, 0x80000000, 0x80000001, 0x807f80ff, 0xffff8000, ~1u, ~0u};
  const float floats[] = {0.f, -0.f, 1.f, -1.f, .5f, 1.5f, -2.5f, 0x1p-149f, -0x1.8p-127f, 0x1p-126f,
                          0x1.fffffep-1f, 0x1p-25f, 448.f, 465.f, 65520.f, 0x1p31f, -3e9f, 0x1p63f,
                          0x1.fffffep127f, INFINITY, -INFINITY, bit_cast<float>(0xffc12345u)};
  switch (kind % 8) {
    case 0: return pick(integers, r);
    case 1: return r % 80 - 8;
    case 2: return bit_cast<u32>(pick(floats, r));
    case 3:
    case 4: return bit_cast<u32>(float(moderate(r)));
    case 5: return half_operand(r) | half_operand(mix(r)) << 16;
    case 6: return r >> mix(r) % 32;
    default: return r;
  }
}

inline u64 long_operand(u32 kind, u32 r) {
  const u64 integers[] = {0, 1, 3, 0x7fffffff, 0x80000000, 0xffffffff, 1ull << 32, (1ull << 53) + 1,
                          ~0ull >> 1, 1ull << 63, ~0ull << 31, ~0ull << 32, ~1ull, ~0ull};
  const double doubles[] = {0., -0., 1., -1., .5, 1.5, -2.5, 0x1p-1074, -0x1.8p-1023, 0x1.4p-148,
                            0x1.fffffffp-127, 0x1.0020000001p0, 65520., 0x1p31, -0x1p63, 0x1p64,
                            0x1.fffffffffffffp1023, INFINITY, -INFINITY, bit_cast<double>(0x7ff8123400000001ull)};
  const u64 random = u64(mix(r)) << 32 | r;
  switch (kind % 8) {
    case 0: return pick(integers, r);
    case 1: return i64(r % 80) - 8;
    case 2: return bit_cast<u64>(pick(doubles, r));
    case 3:
    case 4:
    case 5: return bit_cast<u64>(moderate(r)) ^ mix(~r) % 0x400000;
    case 6: return random >> mix(~r) % 64;
    default: return random;
  }
}

// The three operands are mostly of one kind.
inline Operands operands_of(int i) {
  const auto r = [&](u32 k) { return mix(8 * i + k); };
  const auto kind = [&](u32 k) { return i % 32 < 24 ? i : mix(r(k)); };
  return {word_operand(kind(0), r(0)), word_operand(kind(1), r(1)), word_operand(kind(2), r(2)), r(3),
          long_operand(kind(4), r(4)), long_operand(kind(5), r(5)), long_operand(kind(6), r(6))};
}

int main(int argc, char** argv) {
  const std::vector<Operands> operands = tabulate<Operands>(kThreads, operands_of);
  const Operands* in = upload(operands);
  u64* out = zeros<u64>(kThreads);
  char* label = zeros<char>(kLongestLabel);
  FILE* dump = argc > 1 ? fopen(argv[1], "wb") : nullptr;
  if (dump != nullptr) fwrite(operands.data(), sizeof(Operands), kThreads, dump);
  for (int which = 0;; ++which) {
    sweep<<<kThreads / 128, 128>>>(which, in, out, label);
    const std::vector<char> name = download(label, kLongestLabel);
    if (name[0] == 0) return 0;
    print_hash(name.data(), out, kThreads);
    if (dump != nullptr) fwrite(download(out, kThreads).data(), sizeof(u64), kThreads, dump);
  }
}
