// nvcc:
// Forward progress: a spin lock inside one warp, a queue between warps, and named barriers.
#include <cuda/atomic>

#include "harness.h"

using Flag = cuda::atomic_ref<int, cuda::thread_scope_block>;

__global__ void spin_lock(int* lock, unsigned* total) {
  for (int round = 0; round < 3; ++round) {
    while (atomicCAS(lock, 0, 1) != 0) {}
    __threadfence();
    *total += threadIdx.x + round;
    __threadfence();
    atomicExch(lock, 0);
  }
}

// The consumer is the lower warp, so running warps to completion in order never ends.
__global__ void queue(unsigned* out) {
  __shared__ unsigned slots[4];
  __shared__ int written, taken;
  if (threadIdx.x == 0) written = taken = 0;
  __syncthreads();
  if (threadIdx.x == 0) {
    unsigned digest = 0;
    for (int i = 0; i < 40; ++i) {
      while (Flag(written).load(cuda::memory_order_acquire) <= i) {}
      digest = digest * 31 + slots[i % 4];
      Flag(taken).store(i + 1, cuda::memory_order_release);
    }
    *out = digest;
  } else if (threadIdx.x == 32) {
    for (int i = 0; i < 40; ++i) {
      while (i - Flag(taken).load(cuda::memory_order_acquire) >= 4) {}
      slots[i % 4] = mix(i);
      Flag(written).store(i + 1, cuda::memory_order_release);
    }
  }
}

__global__ void named_barriers(unsigned* out) {
  __shared__ unsigned box[32];
  unsigned lane = threadIdx.x % 32, sum = 0;
  for (int round = 0; round < 5; ++round) {
    if (threadIdx.x < 32) {
      box[lane] = mix(round * 32 + lane);
      asm volatile("barrier.arrive 1, 64;" ::: "memory");
      asm volatile("barrier.sync 2, 64;" ::: "memory");
    } else {
      asm volatile("barrier.sync 1, 64;" ::: "memory");
      sum = sum * 3 + box[31 - lane];
      asm volatile("barrier.arrive 2, 64;" ::: "memory");
    }
  }
  if (threadIdx.x >= 32) out[lane] = sum;
}

__global__ void counting_barriers(unsigned* out) {
  int count = __syncthreads_count(threadIdx.x % 3 == 0);
  int all = __syncthreads_and(threadIdx.x != 99), any = __syncthreads_or(threadIdx.x == 99);
  if (threadIdx.x == 0) out[0] = count, out[1] = all != 0, out[2] = any != 0;
}

int main() {
  unsigned* out = zeros<unsigned>(32);
  spin_lock<<<1, 32>>>(zeros<int>(1), out);
  printf("spin lock in one warp: %u\n", download(out, 1)[0]);
  queue<<<1, 64>>>(out);
  printf("queue between warps: %08x\n", download(out, 1)[0]);
  named_barriers<<<1, 64>>>(out);
  print_hash("named barriers", out, 32);
  counting_barriers<<<1, 100>>>(out);
  std::vector<unsigned> h = download(out, 3);
  printf("syncthreads count and or: %u %u %u\n", h[0], h[1], h[2]);
}
