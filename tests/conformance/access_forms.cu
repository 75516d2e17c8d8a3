// nvcc: --extended-lambda -arch=sm_90
// Loads, stores and atomics in their rarer widths, types and orders. Each thread has its own cell.
#include <cuda_bf16.h>
#include <cuda_fp16.h>

#include <cuda/atomic>

#include "harness.h"

constexpr int N = 256;

struct alignas(16) Cell {
  u64 low, high;
};

// Halves and floats that are often tiny, infinite or NaN.
__device__ u32 awkward(u32 r) {
  const u32 masks[] = {~0u, 0x83ff83ff, 0x807f807f, 0xbfffbfff};
  return (mix(r) & masks[r / 4 % 4]) | (r % 23 == 0 ? 0x7f807c00 : 0) | (r % 29 == 0 ? 0x7ff00000 : 0);
}

__device__ Cell cell_of(u32 r) {
  return {awkward(r) | u64(awkward(r + 1)) << 32, awkward(r + 2) | u64(awkward(r + 3)) << 32};
}

template <class F> __global__ void apply(Cell* out, bool in_shared, F f) {
  __shared__ Cell cells[N];
  const u32 i = threadIdx.x;
  Cell* cell = in_shared ? &cells[i] : &out[i];
  *cell = cell_of(4 * i);
  Cell value = cell_of(4 * i + 4096);
  f(cell, value);
  out[i] = *cell;
  out[N + i] = value;
}

template <class F> void run(const char* label, Cell* out, bool shared_too, F f) {
  apply<<<1, N>>>(out, false, f);
  print_hash(label, out, 2 * N);
  if (!shared_too) return;
  apply<<<1, N>>>(out, true, f);
  print_hash("  in shared", out, 2 * N);
}

// The text may read and write the value as x and y, as w0 to w3, or as h0 to h7; %2 is the cell.
#define ASM(shared_too, view, text, back)                                                      \
  run(text, out, shared_too, [] __device__(Cell * cell, Cell & v) {                            \
    asm volatile("{.reg .b64 x,y; .reg .b32 w<4>; .reg .b16 h<8>; .reg .b128 q,z;"             \
                 "mov.b64 x,%0; mov.b64 y,%1; " view text ";" back "mov.b64 %0,x; mov.b64 %1,y;}" \
                 : "+l"(v.low), "+l"(v.high) : "l"(cell) : "memory");                          \
  })
#define LONGS(both, text) ASM(both, "", text, "")
#define WORDS(both, text) \
  ASM(both, "mov.b64 {w0,w1},x; mov.b64 {w2,w3},y;", text, "mov.b64 x,{w0,w1}; mov.b64 y,{w2,w3};")
#define HALVES(both, text)                                                    \
  ASM(both, "mov.b64 {h0,h1,h2,h3},x; mov.b64 {h4,h5,h6,h7},y;", text,        \
      "mov.b64 x,{h0,h1,h2,h3}; mov.b64 y,{h4,h5,h6,h7};")
#define QUAD(both, text) ASM(both, "mov.b128 q,{x,y};", text, "mov.b128 {x,y},q;")
#define CODE(...) run(#__VA_ARGS__, out, true, [] __device__(Cell * cell, Cell & v) { __VA_ARGS__; })

template <class T> __device__ auto at(Cell* cell, int i) {
  return cuda::atomic_ref<T, cuda::thread_scope_block>(reinterpret_cast<T*>(cell)[i]);
}

int main() {
  Cell* out = zeros<Cell>(2 * N);
  LONGS(true, "ld.s8 x,[%2+3]; ld.u16 y,[%2+6]");
  LONGS(true, "ld.volatile.s32 x,[%2+4]; st.relaxed.cta.u8 [%2+9],y");
  LONGS(true, "ld.v2.s16 {x,y},[%2+4]");
  WORDS(true, "ld.v4.s8 {w0,w1,w2,w3},[%2+8]; st.v2.u8 [%2+2],{w3,7}");
  HALVES(true, "ld.v4.b16 {h0,h1,h2,h3},[%2+8]; st.v4.u8 [%2],{h7,h6,h5,h4}");
  WORDS(true, "st.v2.b32 [%2],{w3,w2}; ld.acquire.gpu.v4.f32 {w1,w0,w3,w2},[%2]");
  QUAD(true, "ld.relaxed.sys.b128 z,[%2]; st.release.gpu.b128 [%2],q; mov.b128 q,z");
  LONGS(false, "createpolicy.fractional.L2::evict_last.b64 y,0.5; prefetch.global.L2 [%2];"
               "ld.global.L1::no_allocate.L2::cache_hint.L2::128B.u64 x,[%2],y; st.global.cs.u64 [%2+8],x; mov.b64 y,0");
  HALVES(true, "atom.add.noftz.f16 h0,[%2+2],h1");
  HALVES(true, "atom.add.noftz.bf16 h0,[%2+6],h1");
  HALVES(true, "ld.b16 h2,[%2+2]; atom.cas.b16 h0,[%2+2],h2,h1; atom.cas.b16 h3,[%2],h4,h5");
  // Given a shared address here, ptxas 13.0 adds the low half of the operand to both halves.
  WORDS(false, "atom.add.noftz.f16x2 w0,[%2],w1");
  WORDS(false, "red.add.noftz.bf16x2 [%2+4],w1");
  WORDS(true, "atom.add.f32 w0,[%2],w1");
  WORDS(true, "atom.inc.u32 w0,[%2],w1; atom.dec.u32 w2,[%2+4],w3");
  LONGS(true, "atom.add.f64 x,[%2],x");
  LONGS(true, "atom.acq_rel.sys.min.s64 x,[%2],x; red.release.cta.max.u64 [%2+8],y");
  LONGS(true, "atom.xor.b64 x,[%2],x; atom.exch.b64 y,[%2+8],y");
  QUAD(true, "atom.exch.b128 q,[%2],q");
  QUAD(true, "atom.cas.b128 z,[%2],q,q; atom.cas.b128 q,[%2],z,q");
  WORDS(false, "atom.global.add.v2.f32 {w0,w1},[%2+8],{w2,w3}");
  WORDS(false, "red.global.add.v4.f32 [%2],{w0,w1,w2,w3}");
  WORDS(false, "atom.global.max.noftz.v2.bf16x2 {w0,w1},[%2],{w2,w3}");
  HALVES(false, "atom.global.min.noftz.v4.f16 {h0,h1,h2,h3},[%2],{h4,h5,h6,h7}");
  HALVES(false, "red.global.add.noftz.v8.bf16 [%2],{h0,h1,h2,h3,h4,h5,h6,h7}");
  CODE(v.low = raw_bits(atomicAdd(reinterpret_cast<half2*>(cell), bit_cast<half2>(awkward(threadIdx.x)))));
  CODE(v.low = at<signed char>(cell, 5).fetch_add(v.high, cuda::memory_order_acq_rel));
  CODE(v.low = at<short>(cell, 3).fetch_max(v.high));
  CODE(v.low = at<u64>(cell, 1).exchange(v.high); cuda::atomic_thread_fence(cuda::memory_order_seq_cst));
  CODE(v.low = __isShared(cell) + 2 * __isGlobal(cell) + 4 * __isLocal(cell) + 8 * __isConstant(cell));
}
