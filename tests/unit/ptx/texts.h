#pragma once

#include <string>

#include "ptx/module.h"

namespace margay::ptx {

// Three lines.
inline const std::string kHeader = ".version 8.7\n.target sm_90\n.address_size 64\n";

// A module whose one kernel has these statements, from line 7 on.
inline std::string kernel_of(const std::string& statements) {
  return kHeader +
         ".entry k(.param .u64 out) {\n"
         ".reg .b16 %h<4>; .reg .b32 %r<8>; .reg .f32 %f<8>;\n"
         ".reg .b64 %rd<4>; .reg .pred %p<4>;\n" +
         statements + "\n}\n";
}

inline ir::Body lower_kernel(const std::string& statements) {
  return read_module(kernel_of(statements), "t")->lower(0);
}

// A little of everything that the grammar has.
inline const std::string kSampler = kHeader + R"(
.extern .func (.param .b32 n) vprintf(.param .b64 format, .param .b64 values);
.extern .shared .align 16 .b8 dynamic[];
.global .align 4 .s32 grid[2][3] = {{1, -2}, {3 << 2}};
.const .f32 scales[] = {0f3f800000, 0.5, -1e1};
.global .u64 pointers[2] = {generic(grid) + 4, vprintf};
.global .u8 packed[3] = {7, 0xff00(generic(scales)), 0xff00(0x1234)};
.global .attribute(.managed) .align 8 .b8 counter[8];

.visible .func (.param .b64 result) helper(.param .align 4 .b8 pair[8], .reg .b32 k) {
  .reg .b64 %rd<3>; /* a { brace */
  .reg .v2 .f32 v;
  mov.u64 %rd1, pair;
  ld.local.v2.f32 v, [%rd1];
  mul.f32 v.x, v.x, v.y;
  sub.f32 v.y, v.x, 2.0;
  alloca.u64 %rd2, 24, 16;
  alloca.u64 %rd2, %rd1, 0;
  st.param.v2.f32 [result], {v.y, v.y};
  ret;
}

.visible .entry kernel(.param .u8 flag, .param .u64 .ptr .global .align 16 data,
                       .param .align 16 .b8 rest[20]) .maxntid 16, 4 .minnctapersm 2 {
  .reg .b32 %r<9>; .reg .b64 %rd<4>; .reg .pred %p<3>; .reg .b16 h;
  .local .align 8 .b8 depot[16];
  .shared .align 4 .b8 tile[64];
  .loc 1 10 3
  ld.param.u64 %rd1, [data];
  mov.u32 %r1, %tid.x; // another } brace
  setp.lt.and.s32 %p1|%p2, %r1, WARP_SZ, !%p1;
again:
  .pragma "nounroll";
  .loc 1 20 5, function_name inner, inlined_at 1 10 3
  @!%p1 bra done;
  .loc 2 30 7, function_name inner+2, inlined_at 1 20 5
  atom.relaxed.gpu.shared.cas.b32 %r2, [tile+4], %r1, -1;
  shfl.sync.up.b32 %r3|%p2, %r2, 1, 0, 0xffffffff;
  cvt.rn.satfinite.e4m3x2.f32 h, %r2, %r3;
  vadd4.u32.s32.u32.sat %r4.b31, %r1.b0123, %r2, %r3;
  ld.global.v4.u8 {%r4, _, %r5, %r6}, [%rd1+-8];
  { .param .b8 a[8]; .param .b64 b;
    st.param.b16 [a+3], h;
    call.uni (b), helper, (a, %r1);
    ld.param.u64 %rd2, [b];
    shape: .callprototype (.param .b64 _) _ (.param .b8 _[8], .reg .b32 _);
    call (b), %rd2, (a, 7), shape; }
  list: .branchtargets again, done;
  brx.idx %r1, list;
  bar.red.popc.u32 %r7, 1, 64, %p1;
  st.local.u32 [depot+4], %r7;
done:
}
.file 1 "/src/a \"b\".cu", 1700000000, 12
.file 2 "/src" "inner.h"
.section .debug_str { .b8 0
inner: .b8 102, 95, 103, 0 }
.section .debug_info { .b32 .debug_str + 1
.b16 0x1234, -1
.b64 done - again, tile }
)";

}  // namespace margay::ptx
