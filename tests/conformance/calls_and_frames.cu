// nvcc:
// How values travel through calls, frames, parameters and initialised variables.
#include <cstdarg>

#include "harness.h"

constexpr int N = 100;

struct Mixed {
  char c;
  short h;
  int words[3];
  double d;
  bool flag;
};

struct __attribute__((packed)) Packed {
  char tag;
  const int* where;
  short h;
};

struct Large {
  int cells[70];
};

__device__ const int primes[] = {2, 3, 5, 7, 11, 13};
__device__ Packed packed[2] = {{1, primes + 2, -5}, {2, &primes[5], 9}};
__device__ const char* words[] = {"zero", "one", "two"};
__constant__ double weights[2][3] = {{0.5, -1.25}, {3, 4, 1e-3}};
__constant__ const double* weight_row = weights[1];

__device__ __noinline__ Mixed bump(Mixed m, int i) {
  m.words[i % 3] += m.c * m.h;
  m.d += m.flag;
  m.c = -m.c;
  return m;
}

__device__ __noinline__ Large rotate(Large in, int by) {
  Large out;
  for (int i = 0; i < 70; ++i) out.cells[i] = in.cells[(i + by) % 70];
  return out;
}

__device__ __noinline__ Packed next(Packed p) { return {char(p.tag + 1), p.where - 1, short(p.h * 3)}; }
__device__ __noinline__ signed char narrow(signed char a, unsigned short b, bool c) { return c ? a - b : a; }
__device__ __noinline__ char4 swizzle(short4 v) { return make_char4(v.w, v.x >> 8, v.y, v.z); }
__device__ __noinline__ __int128 square(__int128 v) { return v * v; }

__device__ __noinline__ double total(int count, ...) {
  va_list list;
  va_start(list, count);
  double sum = 0;
  for (int i = 0; i < count; ++i) sum += i % 2 ? va_arg(list, double) : va_arg(list, int);
  va_end(list);
  return sum;
}

__device__ __noinline__ u32 scratch(u32 count, int depth) {
  u32* cells = static_cast<u32*>(alloca(count * sizeof(u32)));
  for (u32 i = 0; i < count; ++i) cells[i] = mix(i + depth);
  const u32 inner = depth > 0 ? scratch(count / 2 + 1, depth - 1) : 0;
  return cells[inner % count] + inner;
}

__device__ bool is_even(u32 n);
__device__ __noinline__ bool is_odd(u32 n) { return n != 0 && !(is_even(n - 1) ^ true); }
__device__ __noinline__ bool is_even(u32 n) { return n == 0 || is_odd(n - 1); }

struct Node {
  __device__ virtual ~Node() {}
  __device__ virtual u32 value() const { return 1; }
};
struct Named {
  __device__ virtual u32 length() const { return 2; }
};
struct Leaf : Node, Named {
  u32 seed;
  u32* on_delete;
  __device__ Leaf(u32 seed, u32* on_delete) : seed(seed), on_delete(on_delete) {}
  __device__ ~Leaf() override { *on_delete += 100; }
  __device__ u32 value() const override { return mix(seed); }
  __device__ u32 length() const override { return seed % 7; }
};

__global__ void structs(u64* out, Mixed given) {
  const int i = threadIdx.x;
  given.words[i % 3] = i;
  const Mixed m = bump(bump(given, i), i + 1);
  out[i] = m.c + m.words[0] * 7 + m.words[1] * 49 + m.words[2] + raw_bits(m.d);
}

__global__ void large(u64* out, const __grid_constant__ Large given) {
  const Large* in_place = &given;
  out[threadIdx.x] = rotate(*in_place, threadIdx.x).cells[mix(threadIdx.x) % 70] + __isGridConstant(in_place);
}

__global__ void small_types(u64* out) {
  const u32 r = mix(threadIdx.x);
  const char4 v = swizzle(make_short4(r, r >> 3, r >> 11, r >> 20));
  out[threadIdx.x] = narrow(r, r >> 8, r & 4) + (raw_bits(v) << 16) + u64(square(__int128(r) << 30) >> 64);
}

__global__ void initial_values(u64* out) {
  const int i = threadIdx.x;
  const Packed p = next(packed[i % 2]);
  out[i] = p.tag + *p.where * p.h + words[i % 3][2] + raw_bits(weight_row[i % 3] + weights[0][i % 3]);
}

__global__ void variadic(u64* out) { out[threadIdx.x] = raw_bits(total(threadIdx.x % 5, 1, 2.5, threadIdx.x, 0.125f)); }
__global__ void dynamic_frames(u64* out) { out[threadIdx.x] = scratch(threadIdx.x % 13 + 1, threadIdx.x % 3); }
__global__ void mutual(u64* out) { out[threadIdx.x] = is_even(threadIdx.x % 9); }

__global__ void objects(u64* out) {
  u32 deleted = 0;
  Leaf* leaf = new Leaf(threadIdx.x, &deleted);
  Node* volatile node = threadIdx.x % 4 ? leaf : new Node;
  Named* volatile named = leaf;
  out[threadIdx.x] = u64(node->value()) * named->length();
  if (node != leaf) delete leaf;
  delete node;
  out[threadIdx.x] += deleted;
}

__global__ void byte_copies(u64* out) {
  char a[40], b[40];
  memset(a, threadIdx.x, sizeof a);
  for (int i = 0; i < 40; ++i) b[i] = mix(i);
  memcpy(a + threadIdx.x % 7, b + threadIdx.x % 5, threadIdx.x % 30);
  memcpy(&out[threadIdx.x], a + threadIdx.x % 11, 8);
}

int main() {
  CHECK(cudaDeviceSetLimit(cudaLimitStackSize, 8192));
  u64* out = zeros<u64>(N);
  Large given;
  for (int i = 0; i < 70; ++i) given.cells[i] = mix(i);
#define RUN(kernel, ...) kernel<<<1, N>>>(__VA_ARGS__), print_hash(#kernel, out, N)
  RUN(structs, out, Mixed{-3, 1000, {1, 2, 3}, 0.75, true});
  RUN(large, out, given);
  RUN(small_types, out);
  RUN(initial_values, out);
  RUN(variadic, out);
  RUN(dynamic_frames, out);
  RUN(mutual, out);
  RUN(objects, out);
  RUN(byte_copies, out);
}
