// nvcc: -arch=sm_90 -g -lineinfo
// Usage: kernels CASE. A line that a report must name ends in its @label.
#include <cassert>
#include <cstdio>
#include <cstring>

__device__ int table[8];
__constant__ int constants[4];

__device__ __noinline__ void put(int* slot) {
  *slot = 1;  // @put
}

// Only thread 37 of block 2 uses the pointer.
__global__ void store(int* p) {
  if (blockIdx.x == 2 && threadIdx.x == 37) put(p);  // @store
}

__global__ void index_shared(int index, int* out) {
  __shared__ int tile[16];
  tile[threadIdx.x] = 1;
  __syncthreads();
  *out = tile[index];  // @shared
}

// The callee sees only a generic pointer.
__global__ void index_generic(bool in_shared, int index, int* out) {
  __shared__ int tile[4];
  int own[4] = {};
  put((in_shared ? tile : own) + index);
  *out = own[index & 3] + tile[0];
}

__global__ void copy_bytes(char* to, const char* from, int count) {
  memcpy(to, from, count);  // @memcpy
}

__global__ void leak_shared(int** out) {
  __shared__ int own;
  *out = &own;
}
__global__ void follow(int** pointer) {
  **pointer = 1;  // @follow
}

__global__ void use_heap(int frees) {
  int* volatile block = static_cast<int*>(malloc(8));
  for (int i = 0; i < frees; ++i) free(block);  // @heap_free
  block[frees ? 0 : 2] = 1;                     // @heap_use
}

__global__ void insist(int limit) {
  assert(threadIdx.x < limit && "\033[31m");  // @assert
}

__global__ void give_up() {
  __trap();  // @trap
}

__device__ __noinline__ int descend(volatile int* depth) {
  volatile int frame[16];
  frame[*depth & 15] = 1;
  return *depth < 0 ? 0 : descend(depth) * frame[0] + frame[1];  // @recursion
}
__global__ void recurse(int* p) { *p = descend(p); }

__global__ void miss_each_other() {
  if (threadIdx.x < 32) {
    asm volatile("bar.sync 1, 64;");  // @first_barrier
  } else {
    asm volatile("bar.sync 2, 64;");  // @second_barrier
  }
}

__global__ void await(volatile int* flag) {
  while (*flag == 0) continue;  // @poll
}

__global__ void await_a_while(volatile int* flag) {
  for (int tries = 0; tries < 3000000 && *flag == 0; ++tries) continue;
}

__global__ void unmodelled(unsigned* out) {
  asm volatile("mov.u32 %0, %%pm0;" : "=r"(*out));  // @unmodelled
}

int main(int, char** argv) {
  const auto is = [&](const char* name) { return strcmp(argv[1], name) == 0; };
  int *p, *bad = nullptr, on_stack = 0;
  cudaMalloc(&p, 1000);  // @malloc
  cudaMemset(p, 0, 1000);

  if (is("past") || is("unsynchronized")) bad = p + 250;
  if (is("before")) bad = p - 3;
  if (is("wild")) bad = reinterpret_cast<int*>(0xdeadbee0);
  if (is("host")) bad = &on_stack;
  if (is("misaligned")) bad = reinterpret_cast<int*>(reinterpret_cast<char*>(p) + 2);
  if (is("variable")) cudaGetSymbolAddress(reinterpret_cast<void**>(&bad), table), bad += 8;
  if (is("constant")) cudaGetSymbolAddress(reinterpret_cast<void**>(&bad), constants);
  if (is("freed")) cudaFree(bad = p);                // @free
  if (is("freed_async")) cudaFreeAsync(bad = p, 0);  // @free_async
  if (bad || is("null")) store<<<4, 64>>>(bad);      // @launch
  if (is("unsynchronized")) return 0;

  if (is("shared_past")) index_shared<<<1, 16>>>(17, p);
  if (is("shared_before")) index_shared<<<1, 16>>>(-300, p);
  if (is("generic_shared")) index_generic<<<1, 1>>>(true, -300, p);
  if (is("generic_local")) index_generic<<<1, 1>>>(false, -1, p);
  char* bytes = reinterpret_cast<char*>(p);
  if (is("memcpy")) copy_bytes<<<1, 1>>>(bytes, bytes + 990, 11);
  if (is("escaped")) leak_shared<<<1, 1>>>(reinterpret_cast<int**>(p));
  if (is("escaped")) follow<<<1, 1>>>(reinterpret_cast<int**>(p));
  if (is("heap_past")) use_heap<<<1, 1>>>(0);
  if (is("heap_freed")) use_heap<<<1, 1>>>(1);
  if (is("heap_twice")) use_heap<<<1, 1>>>(2);
  if (is("assert")) insist<<<1, 8>>>(6);
  if (is("trap")) give_up<<<1, 1>>>();
  if (is("recursion")) recurse<<<1, 1>>>(p);
  if (is("barriers")) miss_each_other<<<1, 64>>>();
  if (is("polling") || is("left_polling")) await<<<3, 40>>>(p);
  if (is("left_polling")) return 0;
  if (is("patient")) await_a_while<<<1, 1>>>(p);
  if (is("unmodelled")) unmodelled<<<1, 1>>>(reinterpret_cast<unsigned*>(p));
  puts(cudaGetErrorName(cudaDeviceSynchronize()));
}
