// Places where machine code counts on how hardware schedules a warp's divergent lanes. Each result
// is checked against the same arithmetic on the host.
#include <cstdio>

constexpr unsigned kAll = 0xffffffff;

__host__ __device__ unsigned step(unsigned x) { return x * 1664525u + 1013904223u; }

// One lane works for so long that the scheduler looks for others to run. They must still wait.
__global__ void long_detour(unsigned* out, unsigned rounds) {
  unsigned x = threadIdx.x;
  if (x == 5) {
#pragma unroll 1
    for (unsigned i = 0; i < rounds; ++i) x = step(x);
  }
  out[threadIdx.x] = __shfl_sync(kAll, x, 5);
}

// The same with a loop that reads one value again and again, as a polling loop would.
__global__ void rereading(unsigned* out, const unsigned* zero, unsigned rounds) {
  unsigned x = threadIdx.x;
  if (x == 5) {
#pragma unroll 1
    for (unsigned i = 0; i < rounds; ++i) x = step(x) + __ldcg(zero);
  }
  out[threadIdx.x] = __shfl_sync(kAll, x, 5);
}

// The lanes of one shuffle come from different instructions, or by different calls.
__device__ __noinline__ unsigned from_neighbour(unsigned x) { return __shfl_xor_sync(kAll, x, 1); }

__global__ void two_shuffles(unsigned* out) {
  if (threadIdx.x % 2) {
    out[threadIdx.x] = __shfl_sync(kAll, threadIdx.x * 3, threadIdx.x ^ 1);
  } else {
    out[threadIdx.x] = __shfl_sync(kAll, threadIdx.x + 100, threadIdx.x + 1) ^ 7;
  }
}

__global__ void two_calls(unsigned* out) {
  if (threadIdx.x % 2) {
    out[threadIdx.x] = from_neighbour(threadIdx.x * 3);
  } else {
    out[threadIdx.x] = from_neighbour(threadIdx.x + 100) ^ 7;
  }
}

// Each lane waits for the one above it, with loads that do not look like polling.
__global__ void relay(unsigned* out) {
  __shared__ volatile unsigned turn;
  if (threadIdx.x == 0) turn = 31;
  __syncwarp();
  while (turn != threadIdx.x) {
  }
  out[threadIdx.x] = threadIdx.x == 31 ? 1 : step(out[threadIdx.x + 1]);
  __threadfence_block();
  turn = threadIdx.x - 1;
}

__host__ __device__ __noinline__ unsigned by_case(unsigned lane, unsigned x) {
  switch (lane % 13) {
    case 0: return x / (lane + 3);
    case 1: return x % (lane + 7);
    case 2: return static_cast<unsigned>(x * 0.123456789);
    case 3: return step(step(x)) >> lane;
    case 4: return x / (lane * lane + 1) + 9;
    case 5: return static_cast<unsigned>(x / 7.654321);
    case 6: return ~x % (lane + 1);
    case 7: return step(x) / (lane + 2);
    case 8: return x << (lane % 5);
    case 9: return static_cast<unsigned>(x / (lane + 1.5f));
    case 10: return step(x ^ lane) % 1001;
    case 11: return x * x / (lane + 5);
  }
  return 0;
}

__global__ void many_cases(unsigned* out) {
  out[threadIdx.x] = by_case(threadIdx.x, step(threadIdx.x));
}

template <class Expected>
void check(const char* name, const unsigned* out, Expected expected) {
  unsigned got[32];
  const bool ran = cudaMemcpy(got, out, sizeof got, cudaMemcpyDeviceToHost) == cudaSuccess;
  int wrong = 0;
  for (unsigned lane = 0; lane < 32; ++lane) wrong += !ran || got[lane] != expected(lane);
  printf("%s: %d wrong\n", name, wrong);
}

unsigned stepped(unsigned x, unsigned rounds) {
  while (rounds-- > 0) x = step(x);
  return x;
}

int main() {
  unsigned* out;
  cudaMalloc(&out, 33 * sizeof(unsigned));
  cudaMemset(out, 0, 33 * sizeof(unsigned));

  const unsigned far = stepped(5, 700000);
  long_detour<<<1, 32>>>(out, 700000);
  check("long detour", out, [&](unsigned) { return far; });
  rereading<<<1, 32>>>(out, out + 32, 50);
  check("rereading", out, [](unsigned) { return stepped(5, 50); });

  const auto swapped = [](unsigned lane) { return lane % 2 ? lane + 99 : (lane + 1) * 3 ^ 7; };
  two_shuffles<<<1, 32>>>(out);
  check("two shuffles", out, swapped);
  two_calls<<<1, 32>>>(out);
  check("two calls", out, swapped);

  relay<<<1, 32>>>(out);
  check("relay", out, [](unsigned lane) { return stepped(1, 31 - lane); });
  many_cases<<<1, 32>>>(out);
  check("many cases", out, [](unsigned lane) { return by_case(lane, step(lane)); });
}
