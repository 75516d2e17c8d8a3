// nvcc:
// Divergent branches, loops, switch, recursion, function pointers and virtual calls.

#include "harness.h"

constexpr int N = 200;

__global__ void collatz(unsigned* out) {
  unsigned i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= N) return;
  unsigned steps = 0;
  for (unsigned x = i + 1; x != 1; ++steps) x = x & 1 ? 3 * x + 1 : x / 2;
  out[i] = steps;
}

__global__ void nested_loops(unsigned* out) {
  unsigned acc = threadIdx.x;
  for (unsigned a = 0; a < threadIdx.x % 9; ++a) {
    if ((acc & 3) == 1) { acc += 5; continue; }
    for (unsigned b = 0; b < 12; ++b) {
      acc = mix(acc + b);
      if (acc % 7 == 0) break;
      if (acc % 61 == 0) goto done;
    }
  }
  acc = ~acc;
done:
  out[threadIdx.x] = acc;
}

__global__ void switches(unsigned* out) {
  unsigned x = mix(threadIdx.x);
  for (int round = 0; round < 6; ++round) {
    switch (x % 11) {
      case 0: x += 17; break;
      case 1: x ^= x >> 3; [[fallthrough]];
      case 2: x *= 5; break;
      case 3: x = __brev(x); break;
      case 4: x = mix(x); break;
      case 5: x /= threadIdx.x + 1; break;
      case 6: x = ~x; continue;
      case 7: x <<= 2; break;
      case 9: x = __popc(x); break;
      default: x -= round;
    }
    ++x;
  }
  out[threadIdx.x] = x;
}

__device__ __noinline__ unsigned fib(unsigned n) { return n < 2 ? n : fib(n - 1) + fib(n - 2); }
__global__ void recursion(unsigned* out) { out[threadIdx.x] = fib(threadIdx.x % 11); }

__device__ unsigned plus(unsigned a, unsigned b) { return a + b; }
__device__ unsigned times(unsigned a, unsigned b) { return a * b; }
__device__ unsigned gcd(unsigned a, unsigned b) {
  while (b) { unsigned t = a % b; a = b; b = t; }
  return a;
}
__device__ unsigned (*table[3])(unsigned, unsigned) = {plus, times, gcd};
__global__ void pointers(unsigned* out) { out[threadIdx.x] = table[mix(threadIdx.x) % 3](threadIdx.x, 360); }

struct Shape {
  __device__ virtual unsigned area() const = 0;
};
struct Square : Shape {
  unsigned side;
  __device__ explicit Square(unsigned s) : side(s) {}
  __device__ unsigned area() const override { return side * side; }
};
struct Triangle : Shape {
  unsigned base, height;
  __device__ Triangle(unsigned b, unsigned h) : base(b), height(h) {}
  __device__ unsigned area() const override { return base * height / 2; }
};
__device__ __noinline__ unsigned measure(const Shape& s) { return s.area(); }
__global__ void virtuals(unsigned* out) {
  Square s(threadIdx.x);
  Triangle t(threadIdx.x, 7);
  const Shape* shapes[2] = {&s, &t};
  out[threadIdx.x] = measure(*shapes[mix(threadIdx.x) & 1]);
}

int main() {
  CHECK(cudaDeviceSetLimit(cudaLimitStackSize, 4096));
  unsigned* out = zeros<unsigned>(N);
  collatz<<<3, 70>>>(out);
  print_hash("divergent loop", out, N);
  nested_loops<<<1, N>>>(out);
  print_hash("break continue goto", out, N);
  switches<<<1, N>>>(out);
  print_hash("switch", out, N);
  recursion<<<1, N>>>(out);
  print_hash("recursion", out, N);
  pointers<<<1, N>>>(out);
  print_hash("function pointers", out, N);
  virtuals<<<1, N>>>(out);
  print_hash("virtual calls", out, N);
}
