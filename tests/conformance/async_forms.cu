// nvcc: -arch=sm_90
// Each form of cp.async, mbarrier and the bulk copies. Before sm_90, only the first lines print.
#include "harness.h"

#define PTX(text, ...) asm volatile(text __VA_ARGS__ : "memory")

constexpr int kThreads = 32;
constexpr int kWords = 8 * kThreads;

__device__ u32 shared(const void* pointer) { return __cvta_generic_to_shared(pointer); }

__device__ u32 ended(u32 barrier, u32 parity) {
  u32 result;
  PTX("{.reg .pred p; mbarrier.test_wait.parity.shared.b64 p, [%1], %2; selp.b32 %0, 1, 0, p;}",
      : "=r"(result) : "r"(barrier), "r"(parity));
  return result;
}

__device__ void wait(u32 barrier, u32 parity) {
  while (!ended(barrier, parity)) {}
}

__device__ void set_up(u32 barrier, u32 count) { PTX("mbarrier.init.shared.b64 [%0], %1;", :: "r"(barrier), "r"(count)); }

__global__ void partial_copies(const u32* in, u32* out) {
  __shared__ alignas(16) u32 tile[kWords];
  const u32 t = threadIdx.x;
  for (int i = 0; i < 8; ++i) tile[8 * t + i] = ~0u;
  const u32 to = shared(tile + 8 * t);
  const u32* from = in + 8 * t;
  PTX("cp.async.cg.shared.global [%0], [%1], 16, %2;", :: "r"(to), "l"(from), "r"(t % 17));
  PTX("cp.async.ca.shared.global.L2::128B [%0+16], [%1+8], 8, %2;", :: "r"(to), "l"(from), "r"(t % 9));
  PTX("cp.async.ca.shared.global [%0+24], [%1+4], 4, 3;", :: "r"(to), "l"(from));
  PTX("{.reg .pred p; setp.eq.u32 p, %2, 0; cp.async.ca.shared.global [%0+28], [%1], 4, p;}",
      :: "r"(to), "l"(t % 3 ? from : nullptr), "r"(t % 3));
  PTX("cp.async.wait_all;", ::);
  for (int i = 0; i < 8; ++i) out[8 * t + i] = tile[8 * t + i];
}

// Each thread has a barrier of its own, and its own count.
__global__ void counts(const u32*, u32* out) {
  __shared__ u64 barriers[kThreads];
  const u32 t = threadIdx.x, barrier = shared(barriers + t);
  out += 8 * t;
  u64 state;
  set_up(barrier, t + 5);
  PTX("mbarrier.arrive.noComplete.shared.b64 %0, [%1], %2;", : "=l"(state) : "r"(barrier), "r"(t + 1));
  PTX("mbarrier.pending_count.b64 %0, %1;", : "=r"(out[0]) : "l"(state));
  PTX("mbarrier.arrive_drop.noComplete.shared.b64 %0, [%1], 2;", : "=l"(state) : "r"(barrier));
  PTX("mbarrier.pending_count.b64 %0, %1;", : "=r"(out[1]) : "l"(state));
  PTX("mbarrier.arrive_drop.shared.b64 _, [%0];", :: "r"(barrier));
  out[2] = ended(barrier, 0) + 2 * ended(barrier, 1);
  PTX("mbarrier.arrive.b64 %0, [%1];", : "=l"(state) : "l"(barriers + t));
  PTX("{.reg .pred p; mbarrier.test_wait.b64 p, [%1], %2; selp.b32 %0, 1, 0, p;}",
      : "=r"(out[3]) : "l"(barriers + t), "l"(state));
  out[4] = ended(barrier, 0) + 2 * ended(barrier, 1);
  PTX("mbarrier.arrive.noComplete.shared.b64 %0, [%1], 1;", : "=l"(state) : "r"(barrier));
  PTX("mbarrier.pending_count.b64 %0, %1;", : "=r"(out[5]) : "l"(state));
  PTX("mbarrier.inval.shared.b64 [%0];", :: "r"(barrier));
}

// Before sm_90, ptxas writes cp.async.mbarrier.arrive as if the lanes all named one barrier.
#if __CUDA_ARCH__ >= 900
constexpr int kBarriers = 2;
#else
constexpr int kBarriers = 1;
#endif

// The lanes are shared among the barriers, and each phase is held open in a different way.
__global__ void arrivals_after_copies(const u32* in, u32* out) {
  __shared__ u32 tile[kThreads];
  __shared__ u64 barriers[kBarriers];
  const u32 t = threadIdx.x, barrier = shared(barriers + t % kBarriers);
  if (t < kBarriers) set_up(barrier, kThreads / kBarriers);
  __syncthreads();
  for (u32 phase = 0; phase < 2; ++phase) {
    PTX("cp.async.ca.shared.global [%0], [%1], 4;", :: "r"(shared(tile + t)), "l"(in + phase * kThreads + t));
    if (phase == 0) {
      PTX("cp.async.mbarrier.arrive.noinc.shared.b64 [%0];", :: "r"(barrier));
    } else {
      PTX("cp.async.mbarrier.arrive.shared.b64 [%0]; mbarrier.arrive.shared.b64 _, [%0];", :: "r"(barrier));
    }
    wait(barrier, phase);
    out[phase * kThreads + t] = tile[t ^ 6];
    __syncthreads();
  }
}

__global__ void byte_counts(const u32*, u32* out) {
#if __CUDA_ARCH__ >= 900
  __shared__ u64 barriers[kThreads];
  const u32 t = threadIdx.x, barrier = shared(barriers + t);
  out += 8 * t;
  u64 state;
  set_up(barrier, 5);
  PTX("mbarrier.expect_tx.shared.b64 [%0], %1;", :: "r"(barrier), "r"(t + 100));
  PTX("mbarrier.arrive.shared.b64 _, [%0], 2;", :: "r"(barrier));
  PTX("mbarrier.arrive_drop.expect_tx.shared.b64 _, [%0], 10;", :: "r"(barrier));
  PTX("mbarrier.arrive.release.cluster.shared::cluster.b64 _, [%0];", :: "r"(barrier));
  PTX("mbarrier.arrive.expect_tx.shared.b64 %0, [%1], 1;", : "=l"(state) : "r"(barrier));
  out[0] = ended(barrier, 0);
  PTX("mbarrier.complete_tx.shared.b64 [%0], %1;", :: "r"(barrier), "r"(t + 110));
  out[1] = ended(barrier, 0);
  PTX("mbarrier.complete_tx.shared.b64 [%0], 1;", :: "r"(barrier));
  PTX("{.reg .pred p; mbarrier.try_wait.shared.b64 p, [%1], %2, 1000; selp.b32 %0, 1, 0, p;}",
      : "=r"(out[2]) : "r"(barrier), "l"(state));
  PTX("mbarrier.arrive.noComplete.shared.b64 %0, [%1], 1;", : "=l"(state) : "r"(barrier));
  PTX("mbarrier.pending_count.b64 %0, %1;", : "=r"(out[3]) : "l"(state));
#endif
}

// Each lane fetches a row, and stores another's.
__global__ void bulk_copies(const u32* in, u32* out) {
#if __CUDA_ARCH__ >= 900
  __shared__ alignas(16) u32 tile[kWords];
  __shared__ u64 word;
  const u32 t = threadIdx.x, barrier = shared(&word), bytes = t % 2 ? 16 : 32;
  for (int i = 0; i < 8; ++i) tile[8 * t + i] = t;
  if (t == 0) set_up(barrier, kThreads);
  PTX("fence.mbarrier_init.release.cluster; fence.proxy.async;", ::);
  __syncthreads();
  PTX("cp.async.bulk.prefetch.L2.global [%0], 32;", :: "l"(in));
  PTX("cp.async.bulk.shared::cluster.global.mbarrier::complete_tx::bytes [%0], [%1], %2, [%3];",
      :: "r"(shared(tile + 8 * t)), "l"(in + 8 * t), "r"(bytes), "r"(barrier));
  PTX("mbarrier.arrive.expect_tx.shared.b64 _, [%0], %1;", :: "r"(barrier), "r"(bytes));
  wait(barrier, 0);
  PTX("{.reg .b64 p; createpolicy.fractional.L2::evict_last.b64 p, 1.0;"
      "cp.async.bulk.global.shared::cta.bulk_group.L2::cache_hint [%0], [%1], 32, p;}",
      :: "l"(out + 8 * t), "r"(shared(tile + 8 * (t ^ 5))));
  PTX("cp.async.bulk.commit_group; cp.async.bulk.wait_group 0;", ::);
  out[8 * t] += 1;
#endif
}

void run(const char* label, void (*kernel)(const u32*, u32*)) {
  u32* out = zeros<u32>(kWords);
  kernel<<<1, kThreads>>>(upload(tabulate<u32>(kWords, mix)), out);
  print_hash(label, out, kWords);
}

int main() {
  run("partial copies", partial_copies);
  run("counts", counts);
  run("arrivals after copies", arrivals_after_copies);
  cudaFuncAttributes attributes;
  CHECK(cudaFuncGetAttributes(&attributes, bulk_copies));
  if (attributes.ptxVersion < 90) return 0;
  run("byte counts", byte_counts);
  run("bulk copies", bulk_copies);
}
