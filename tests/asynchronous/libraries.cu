// Thrust and libcu++ as people use them. Every result is checked against the host.
#include <cooperative_groups.h>
#include <cooperative_groups/memcpy_async.h>
#include <thrust/execution_policy.h>
#include <thrust/transform.h>

#include <cuda/barrier>
#include <cuda/pipeline>

#include "../conformance/harness.h"

namespace cg = cooperative_groups;
#pragma nv_diag_suppress static_var_with_dynamic_init

template <class T>
std::vector<T> noise(int count, u32 seed) {
  return tabulate<T>(count, [=](int i) { return mix(i + seed); });
}

void report(const char* what, bool right) { printf("%s: %s\n", what, right ? "ok" : "WRONG"); }

struct Formula {
  __host__ __device__ u32 operator()(u32 a, u32 b = 7) const { return a * 3 + (a >> 5 ^ b); }
};

// The largest sizes have inner blocks, which alone use bulk copies.
void transform() {
  constexpr int kRoom = 70'100;
  const auto a = noise<u32>(kRoom, 1);
  const auto b = noise<unsigned char>(kRoom, 2);
  const u32* device_a = upload(a);
  const unsigned char* device_b = upload(b);
  bool unary = true;
  bool binary = true;
  for (const int size : {1, 33, 1023, 4097, 65'536, 70'001}) {
    for (const int skip : {0, 1, 3, 37}) {
      const u32* first = device_a + skip;
      u32* out = zeros<u32>(size);
      thrust::transform(thrust::device, first, first + size, out, Formula());
      unary &=
          download(out, size) == tabulate<u32>(size, [&](int i) { return Formula()(a[skip + i]); });
      thrust::transform(thrust::device, first, first + size, device_b + 2 * skip, out, Formula());
      binary &= download(out, size) ==
                tabulate<u32>(size, [&](int i) { return Formula()(a[skip + i], b[2 * skip + i]); });
      CHECK(cudaFree(out));
    }
  }
  report("unary transform", unary);
  report("binary transform", binary);
}

// Each of these kernels folds the tiles of its block, with thread t reading the t-th word from
// the end of each.
constexpr int kThreads = 96;
constexpr int kTiles = 9;
constexpr int kStages = 3;
using Tile = u32[kThreads];

__device__ const u32* tile_in(const u32* in, int tile) {
  return in + (blockIdx.x * kTiles + tile) * kThreads;
}
__device__ u32 mirror() { return kThreads - 1 - threadIdx.x; }
__device__ void put(u32* out, u32 sum) { out[blockIdx.x * kThreads + threadIdx.x] = sum; }

__global__ void thread_pipeline(const u32* in, u32* out) {
  __shared__ Tile tiles[kStages];
  auto pipeline = cuda::make_pipeline();
  u32 sum = 0;
  for (int used = 0, fetched = 0; used < kTiles; ++used) {
    for (; fetched < kTiles && fetched < used + kStages; ++fetched) {
      pipeline.producer_acquire();
      cuda::memcpy_async(&tiles[fetched % kStages][mirror()], tile_in(in, fetched) + mirror(),
                         sizeof(u32), pipeline);
      pipeline.producer_commit();
    }
    pipeline.consumer_wait();
    sum = mix(sum + tiles[used % kStages][mirror()]);
    pipeline.consumer_release();
  }
  put(out, sum);
}

__global__ void block_pipeline(const u32* in, u32* out) {
  __shared__ Tile tiles[kStages];
  __shared__ cuda::pipeline_shared_state<cuda::thread_scope_block, kStages> state;
  const auto block = cg::this_thread_block();
  auto pipeline = cuda::make_pipeline(block, &state);
  u32 sum = 0;
  for (int used = 0, fetched = 0; used < kTiles; ++used) {
    for (; fetched < kTiles && fetched < used + kStages; ++fetched) {
      pipeline.producer_acquire();
      cuda::memcpy_async(block, tiles[fetched % kStages], tile_in(in, fetched), sizeof(Tile),
                         pipeline);
      pipeline.producer_commit();
    }
    pipeline.consumer_wait();
    sum = mix(sum + tiles[used % kStages][mirror()]);
    pipeline.consumer_release();
  }
  put(out, sum);
}

// Eight more threads produce. They share a warp with no consumer, or with some.
template <int kFirstProducer>
__global__ void partitioned_pipeline(const u32* in, u32* out) {
  __shared__ Tile tiles[kStages];
  __shared__ cuda::pipeline_shared_state<cuda::thread_scope_block, kStages> state;
  const u32 producer = threadIdx.x - kFirstProducer;
  const u32 consumer = threadIdx.x - (threadIdx.x < kFirstProducer ? 0 : 8);
  auto pipeline = cuda::make_pipeline(
      cg::this_thread_block(), &state,
      producer < 8 ? cuda::pipeline_role::producer : cuda::pipeline_role::consumer);
  u32 sum = 0;
  for (int tile = 0; tile < kTiles; ++tile) {
    if (producer < 8) {
      pipeline.producer_acquire();
      for (u32 i = producer; i < kThreads; i += 8) {
        cuda::memcpy_async(&tiles[tile % kStages][i], tile_in(in, tile) + i, sizeof(u32), pipeline);
      }
      pipeline.producer_commit();
    } else {
      pipeline.consumer_wait();
      sum = mix(sum + tiles[tile % kStages][kThreads - 1 - consumer]);
      pipeline.consumer_release();
    }
  }
  if (producer >= 8) out[blockIdx.x * kThreads + consumer] = sum;
}

// From sm_90, the aligned form is a bulk copy.
template <size_t kAlignment>
__global__ void on_a_barrier(const u32* in, u32* out) {
  __shared__ alignas(16) Tile tile;
  __shared__ cuda::barrier<cuda::thread_scope_block> barrier;
  const auto block = cg::this_thread_block();
  if (threadIdx.x == 0) init(&barrier, kThreads);
  block.sync();
  u32 sum = 0;
  for (int i = 0; i < kTiles; ++i) {
    cuda::memcpy_async(block, tile, tile_in(in, i), cuda::aligned_size_t<kAlignment>(sizeof tile),
                       barrier);
    barrier.arrive_and_wait();
    sum = mix(sum + tile[mirror()]);
    barrier.arrive_and_wait();
  }
  put(out, sum);
}

__global__ void in_a_group(const u32* in, u32* out) {
  __shared__ alignas(16) Tile tile;
  const auto block = cg::this_thread_block();
  u32 sum = 0;
  for (int i = 0; i < kTiles; ++i) {
    cg::memcpy_async(block, tile, tile_in(in, i), sizeof tile);
    cg::wait(block);
    sum = mix(sum + tile[mirror()]);
    block.sync();
  }
  put(out, sum);
}

void fold(const char* what, void (*kernel)(const u32*, u32*), int threads = kThreads) {
  constexpr int kBlocks = 3;
  const auto in = noise<u32>(kBlocks * kTiles * kThreads, 3);
  u32* out = zeros<u32>(kBlocks * kThreads);
  kernel<<<kBlocks, threads>>>(upload(in), out);
  const auto sum_of = [&](int thread) {
    u32 sum = 0;
    for (int tile = 0; tile < kTiles; ++tile) {
      sum =
          mix(sum + in[(thread / kThreads * kTiles + tile + 1) * kThreads - 1 - thread % kThreads]);
    }
    return sum;
  };
  report(what, download(out, kBlocks * kThreads) == tabulate<u32>(kBlocks * kThreads, sum_of));
}

int main() {
  transform();
  fold("thread pipeline", thread_pipeline);
  fold("block pipeline", block_pipeline);
  fold("producers in their own warp", partitioned_pipeline<kThreads>, kThreads + 8);
  fold("producers among consumers", partitioned_pipeline<12>, kThreads + 8);
  fold("barrier", on_a_barrier<4>);
  fold("barrier with aligned tiles", on_a_barrier<16>);
  fold("cooperative group", in_a_group);
}
