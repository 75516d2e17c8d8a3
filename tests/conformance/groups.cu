// nvcc: --extended-lambda -arch=sm_90
// Cooperative groups within a block, and the special registers that describe a thread.
#include <cooperative_groups.h>
#include <cooperative_groups/reduce.h>
#include <cooperative_groups/scan.h>

#include "harness.h"

namespace cg = cooperative_groups;

constexpr int kBlocks = 2, kThreads = 128;

template <class F> __global__ void apply(u64* out, F f) {
  const u32 i = cg::this_grid().thread_rank();
  out[i] = f(cg::this_thread_block(), mix(i));
}

template <class F> void run(const char* label, u64* out, F f) {
  apply<<<kBlocks, dim3(kThreads / 8, 4, 2), 48>>>(out, f);
  print_hash(label, out, kBlocks * kThreads);
}
#define BLOCK(name, ...) run(name, out, [] __device__(cg::thread_block block, u32 v) -> u64 { __VA_ARGS__; })
#define SPECIAL(name) BLOCK(name, asm("mov.u32 %0, %%" name ";" : "=r"(v)); return v)

int main() {
  u64* out = zeros<u64>(kBlocks * kThreads);
  BLOCK("ranks", auto t = cg::tiled_partition<8>(block); return t.thread_rank() + 100 * t.meta_group_rank() + 10000 * block.thread_index().z);
  BLOCK("grid is not cooperative", return cg::this_grid().is_valid());
  BLOCK("tile shuffles", auto t = cg::tiled_partition<16>(block); return t.shfl(u64(v) << 9, 3) + t.shfl_up(v, 2) + t.shfl_xor(v, 5));
  BLOCK("tile votes", auto t = cg::tiled_partition<4>(block); return t.ballot(v & 1) + 16 * t.any(v % 5 == 0) + 32 * t.all(v % 5) + 64 * t.match_any(v & 3));
  BLOCK("tile reduce", auto t = cg::tiled_partition<32>(block); return cg::reduce(t, v, cg::plus<u32>()) + raw_bits(cg::reduce(t, v * 0.5, cg::greater<double>())));
  BLOCK("tile scans", auto t = cg::tiled_partition<8>(block); return u64(cg::inclusive_scan(t, v)) << 32 | cg::exclusive_scan(t, v, cg::bit_xor<u32>()));
  BLOCK("two-warp tile", auto t = cg::tiled_partition<64>(block); t.sync(); u64 sum = cg::reduce(t, v, cg::plus<u32>()); sum += t.shfl(v, 40); return sum + cg::inclusive_scan(t, v));
  BLOCK("dynamic tile", cg::thread_group t = cg::tiled_partition(block, 2); t.sync(); return t.thread_rank() + t.size());
  BLOCK("binary partition", auto g = cg::binary_partition(cg::tiled_partition<32>(block), v & 8); return g.size() + 64 * g.thread_rank() + (u64(g.shfl_down(v, 1)) << 16));
  BLOCK("labeled partition", auto g = cg::labeled_partition(cg::tiled_partition<32>(block), v % 5); return u64(cg::inclusive_scan(g, v)) + cg::reduce(g, u64(v), cg::less<u64>()));
  BLOCK("coalesced", if (v % 3 == 0) return 0; auto g = cg::coalesced_threads(); return g.size() + 64 * g.thread_rank());
  BLOCK("invoke one", auto t = cg::tiled_partition<32>(block); return cg::invoke_one_broadcast(t, [] { return 7; }));
  BLOCK("barrier reductions", return __syncthreads_count(v & 1) + 1000 * __syncthreads_or(v % 97 == 0) + 2000 * __syncthreads_and(v != 0));
  SPECIAL("laneid");
  SPECIAL("lanemask_eq");
  SPECIAL("lanemask_lt");
  SPECIAL("lanemask_le");
  SPECIAL("lanemask_gt");
  SPECIAL("lanemask_ge");
  SPECIAL("nwarpid");
  SPECIAL("nctaid.y");
  SPECIAL("dynamic_smem_size");
  SPECIAL("reserved_smem_offset_1");
}
