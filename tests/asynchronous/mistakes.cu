// nvcc: -arch=sm_90 -lineinfo
// Usage: mistakes CASE. A line that a report must name comes after its @label.
#include <cuda_pipeline.h>

#include <string>

#include "../conformance/harness.h"

#define PTX(text, ...) asm volatile(text __VA_ARGS__ : "memory")

__device__ u32 shared(const void* pointer) { return __cvta_generic_to_shared(pointer); }

// Three groups and a copy that is in none. Prints what each wait has let through.
__global__ void groups(const u32* in) {
  __shared__ u32 tile[4];
  volatile u32* seen = tile;
  const auto show = [&] { printf("%u%u%u%u\n", seen[0], seen[1], seen[2], seen[3]); };
  for (int i = 0; i < 4; ++i) seen[i] = 0;
  for (int i = 0; i < 4; ++i) {
    __pipeline_memcpy_async(tile + i, in + i, 4);
    if (i < 3) __pipeline_commit();
  }
  __syncthreads();
  show();
  __pipeline_wait_prior(2);
  show();
  __pipeline_wait_prior(0);
  show();
  PTX("cp.async.wait_all;", ::);
  show();
}

// Prints a word before and after the wait for it, and leaves a copy out that nobody waits for.
__global__ void bulk(const u32* in, u32 bytes, u32 arrivals, u32* out) {
  __shared__ u64 word;
  __shared__ alignas(16) u32 tile[16];
  volatile u32* seen = tile;
  const u32 barrier = shared(&word);
  seen[2] = 0;
  PTX("mbarrier.init.shared.b64 [%0], 1; fence.proxy.async;", ::"r"(barrier));
  PTX("mbarrier.expect_tx.shared.b64 [%0], %1;", ::"r"(barrier), "r"(bytes));
  // @bulk
  PTX("cp.async.bulk.shared::cluster.global.mbarrier::complete_tx::bytes [%0], [%1], %2, [%3];",
      ::"r"(shared(tile)), "l"(in), "r"(bytes), "r"(barrier));
  // @arrive
  PTX("mbarrier.arrive.shared.b64 _, [%0], %1;", ::"r"(barrier), "r"(arrivals));
  const u32 before = seen[2];
  PTX("{.reg .pred p; L: mbarrier.try_wait.parity.shared.b64 p, [%0], 0; @!p bra L;}",
      ::"r"(barrier));
  printf("%u %u\n", before, seen[2]);
  PTX("cp.async.bulk.global.shared::cta.bulk_group [%0], [%1], 16;", ::"l"(out), "r"(shared(tile)));
}

// Thread 5 alone uses the offsets.
__global__ void small(const u32* in, int from, int to) {
  __shared__ alignas(16) u32 tile[16];
  if (threadIdx.x != 5) from = to = 0;
  // @small
  PTX("cp.async.ca.shared.global [%0], [%1], 8;", ::"r"(shared(tile + to)), "l"(in + from));
}

__global__ void multicast(const u32* in) {
  __shared__ alignas(16) u64 tile[4];
  PTX("cp.async.bulk.shared::cluster.global.mbarrier::complete_tx::bytes.multicast::cluster [%0], "
      "[%1], 16, [%0+16], 1;",
      ::"r"(shared(tile)), "l"(in));
}

__global__ void tensor(const u32* map) {
  __shared__ alignas(128) u64 tile[32];
  PTX("cp.async.bulk.tensor.1d.shared::cluster.global.mbarrier::complete_tx::bytes [%0], [%1, "
      "{0}], [%0+128];",
      ::"r"(shared(tile)), "l"(map));
}

int main(int, char** argv) {
  const std::string name = argv[1];
  const u32* in = upload(tabulate<u32>(8, [](int i) { return i + 1; }));
  u32* out = zeros<u32>(4);
  if (name == "groups") groups<<<1, 1>>>(in);
  if (name == "bulk") bulk<<<1, 1>>>(in, 32, 1, out);
  if (name == "bulk_past") bulk<<<1, 1>>>(in, 64, 1, out);
  if (name == "bulk_misaligned") bulk<<<1, 1>>>(in + 2, 16, 1, out);
  if (name == "bulk_size") bulk<<<1, 1>>>(in, 20, 1, out);
  if (name == "arrivals") bulk<<<1, 1>>>(in, 32, 2, out);
  if (name == "source_past") small<<<1, 32>>>(in, 8, 0);
  if (name == "source_misaligned") small<<<1, 32>>>(in, 1, 0);
  if (name == "target_past") small<<<1, 32>>>(in, 0, 16);
  if (name == "multicast") multicast<<<1, 1>>>(in);
  if (name == "tensor") tensor<<<1, 1>>>(in);
  CHECK(cudaDeviceSynchronize());
  if (name == "bulk") printf("%u\n", download(out, 4)[2]);
}
