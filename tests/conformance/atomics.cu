// nvcc:
// Each atomic operation in global and shared memory, arranged so that order cannot matter.
#include <cuda_fp16.h>

#include "harness.h"

struct Cells {
  int add, sub, low, high;
  unsigned inc, dec, all, any, parity, product, swapped, swapped_out;
  u64 add64, max64;
  long long min64;
  double add_double;
  float add_float, denormal;
  half2 add_half2;
  unsigned short cas16[2];
};

__host__ __device__ void reset(Cells* c) {
  memset(static_cast<void*>(c), 0, sizeof *c);
  c->all = ~0u;
  c->product = 1;
}

__device__ void update(Cells* c, unsigned i) {
  unsigned r = mix(i);
  atomicAdd(&c->add, i);
  atomicSub(&c->sub, 3);
  atomicMin(&c->low, int(r));
  atomicMax(&c->high, int(r));
  atomicInc(&c->inc, 36);
  atomicDec(&c->dec, 36);
  atomicAnd(&c->all, ~(1u << i % 19));
  atomicOr(&c->any, 1u << i % 23);
  atomicXor(&c->parity, r);
  for (unsigned seen = 1, want = 0; seen != want;) want = seen, seen = atomicCAS(&c->product, want, want * (r | 1));
  atomicAdd(&c->swapped_out, atomicExch(&c->swapped, i));
  atomicAdd(&c->add64, u64(r) << 8);
  atomicMax(&c->max64, u64(r) * r);
  atomicMin(&c->min64, int(r) * 1000ll);
  atomicAdd(&c->add_double, r * 0.5);
  atomicAdd(&c->add_float, i * 0.25f);
  atomicAdd(&c->denormal, 0x1p-140f);
  atomicAdd(&c->add_half2, __floats2half2_rn(1.f, -0.5f));
  if (i == 77) atomicCAS(&c->cas16[1], (unsigned short)0, (unsigned short)0xbeef);
}

__global__ void in_global(Cells* c) { update(c, blockIdx.x * blockDim.x + threadIdx.x); }

__global__ void in_shared(Cells* out) {
  __shared__ Cells c;
  if (threadIdx.x == 0) reset(&c);
  __syncthreads();
  update(&c, threadIdx.x);
  __syncthreads();
  if (threadIdx.x == 0) *out = c;
}

__global__ void scopes(int* counters) {
  atomicAdd_block(&counters[1 + blockIdx.x], 2);
  atomicAdd_system(&counters[0], 1);
}

void print(const char* space, const Cells& c) {
  printf("%s add sub: %d %d\n", space, c.add, c.sub);
  printf("%s min max: %d %d\n", space, c.low, c.high);
  printf("%s inc dec: %u %u\n", space, c.inc, c.dec);
  printf("%s and or xor: %08x %08x %08x\n", space, c.all, c.any, c.parity);
  printf("%s cas: %08x %04x %04x\n", space, c.product, c.cas16[0], c.cas16[1]);
  printf("%s exch: %u\n", space, c.swapped + c.swapped_out);
  printf("%s 64-bit: %llx %llx %lld\n", space, c.add64, c.max64, c.min64);
  printf("%s float double: %a %a\n", space, c.add_float, c.add_double);
  printf("%s float denormal: %a\n", space, c.denormal);
  printf("%s half2: %g %g\n", space, __low2float(c.add_half2), __high2float(c.add_half2));
}

int main() {
  std::vector<Cells> start(1);
  reset(&start[0]);
  Cells* c = upload(start);
  in_global<<<4, 48>>>(c);
  print("global", download(c, 1)[0]);
  in_shared<<<1, 128>>>(c);
  print("shared", download(c, 1)[0]);
  int* counters = zeros<int>(3);
  scopes<<<2, 50>>>(counters);
  std::vector<int> h = download(counters, 3);
  printf("system and block scope: %d %d %d\n", h[0], h[1], h[2]);
}
