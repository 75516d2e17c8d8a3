// nvcc: -arch=sm_90
// cp.async with groups and zero fill, and mbarrier through cuda::barrier.
#include <cooperative_groups.h>
#include <cuda/barrier>
#include <cuda_pipeline.h>

#include "harness.h"

namespace cg = cooperative_groups;
constexpr int T = 64, TILES = 6;
using Barrier = cuda::barrier<cuda::thread_scope_block>;
#pragma nv_diag_suppress static_var_with_dynamic_init

__global__ void double_buffer(const uint4* in, unsigned* out) {
  __shared__ uint4 tile[2][T];
  unsigned t = threadIdx.x, sum = 0;
  __pipeline_memcpy_async(&tile[0][t], &in[t], 16);
  __pipeline_commit();
  for (int i = 0; i < TILES; ++i) {
    if (i + 1 < TILES) __pipeline_memcpy_async(&tile[(i + 1) % 2][t], &in[(i + 1) * T + t], 16);
    __pipeline_commit();
    __pipeline_wait_prior(1);
    __syncthreads();
    uint4 v = tile[i % 2][T - 1 - t];
    sum = sum * 5 + v.x + (v.y ^ v.z) - v.w;
    __syncthreads();
  }
  out[t] = sum;
}

__global__ void zero_fill(const uint4* in, uint4* out) {
  __shared__ uint4 tile[T];
  tile[threadIdx.x] = make_uint4(~0u, ~0u, ~0u, ~0u);
  asm volatile("cp.async.cg.shared.global [%0], [%1], 16, %2;\n cp.async.wait_all;"
               :: "r"(unsigned(__cvta_generic_to_shared(&tile[threadIdx.x]))), "l"(__cvta_generic_to_global(in + threadIdx.x)),
                  "r"(threadIdx.x % 5 * 4) : "memory");
  out[threadIdx.x] = tile[threadIdx.x];
}

__global__ void with_barrier(const unsigned* in, unsigned* out) {
  __shared__ alignas(16) unsigned tile[T * 4];
  __shared__ Barrier barrier;
  cg::thread_block block = cg::this_thread_block();
  if (threadIdx.x == 0) init(&barrier, T);
  block.sync();
  unsigned sum = 0;
  for (int i = 0; i < TILES; ++i) {
    cuda::memcpy_async(block, tile, in + i * T * 4, sizeof tile, barrier);
    barrier.arrive_and_wait();
    unsigned v = tile[threadIdx.x * 37 % (T * 4)];
    Barrier::arrival_token token = barrier.arrive();
    sum = mix(sum + v);
    barrier.wait(std::move(token));
  }
  out[threadIdx.x] = sum;
}

int main() {
  unsigned* in = upload(tabulate<unsigned>(TILES * T * 4, [](int i) { return mix(i); }));
  unsigned* out = zeros<unsigned>(T * 4);
  double_buffer<<<1, T>>>(reinterpret_cast<uint4*>(in), out);
  print_hash("cp.async double buffer", out, T);
  zero_fill<<<1, T>>>(reinterpret_cast<uint4*>(in), reinterpret_cast<uint4*>(out));
  print_hash("cp.async zero fill", out, T * 4);
  with_barrier<<<1, T>>>(in, out);
  print_hash("memcpy_async on an mbarrier", out, T);
}
