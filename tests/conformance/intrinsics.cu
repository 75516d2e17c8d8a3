// nvcc: -arch=sm_90
// The intrinsics that CUDA's headers write in PTX: SIMD in a word, dynamic programming, small floats.
#include <cuda_bf16.h>
#include <cuda_fp16.h>
#include <cuda_fp8.h>

#include "sweep.h"

#define SIMD1(name) CASE(name##2(a)); CASE(name##4(a))
#define SIMD(name) CASE(name##2(a, b)); CASE(name##4(a, b))
#define SIGNS(name) SIMD(name##s); SIMD(name##u)
#define DPX(name) CASE(name##_s32(a, b, c)); CASE(name##_u16x2(a, b, c)); CASE(name##_s16x2_relu(a, b, c))
#define SMALL1(name, name2) CASE(name(ha)); CASE(name2(pa)); CASE(name(ba)); CASE(name2(qa))
#define SMALL2(name, name2) CASE(name(ha, hb)); CASE(name2(pa, pb)); CASE(name(ba, bb)); CASE(name2(qa, qb))
#define SMALL3(name, name2) CASE(name(ha, hb, hc)); CASE(name2(pa, pb, pc)); CASE(name(ba, bb, bc)); CASE(name2(qa, qb, qc))
#define MATH(name) SMALL1(h##name, h2##name)
#define MODES(name, x) CASE(name##_rn(x)); CASE(name##_rz(x)); CASE(name##_rd(x)); CASE(name##_ru(x))

__device__ Outcome evaluate(int which, Operands in) {
  const u32 a = in.a, b = in.b, c = in.c;
  const half2 pa = bit_cast<half2>(a), pb = bit_cast<half2>(b), pc = bit_cast<half2>(c);
  const half ha = pa.x, hb = pb.x, hc = pc.x;
  const nv_bfloat162 qa = bit_cast<nv_bfloat162>(a), qb = bit_cast<nv_bfloat162>(b), qc = bit_cast<nv_bfloat162>(c);
  const nv_bfloat16 ba = qa.x, bb = qb.x, bc = qc.x;
  const float f = bit_cast<float>(a), g = bit_cast<float>(b);
  const double x = bit_cast<double>(in.la);
  const __int128 wide = (__int128)in.la << 64 | in.lb;
  bool high, low;
  u32 r;
  switch (which) {
    SIMD1(__vabs); SIMD1(__vabsss); SIMD1(__vneg); SIMD1(__vnegss); SIMD(__vadd); SIMD(__vaddss); SIMD(__vaddus);
    SIMD(__vsub); SIMD(__vsubss); SIMD(__vsubus); SIMD(__vhaddu); SIMD(__vcmpeq); SIMD(__vcmpne); SIMD(__vseteq);
    SIMD(__vsetne); SIGNS(__vabsdiff); SIGNS(__vavg); SIGNS(__vcmpge); SIGNS(__vcmpgt); SIGNS(__vcmple);
    SIGNS(__vcmplt); SIGNS(__vmax); SIGNS(__vmin); SIGNS(__vsad); SIGNS(__vsetge); SIGNS(__vsetlt);
    DPX(__vimax3); DPX(__vimin3); DPX(__viaddmax); DPX(__viaddmin); CASE(__vimax_s32_relu(a, b));
    CASE(r = __vibmax_s16x2(a, b, &high, &low), r + (u64(2 * high + low) << 32));
    CASE(r = __vibmin_u32(a, b, &low), r + (u64(low) << 32));
    CASE(__rhadd(a, b)); CASE(__uhadd(a, b)); CASE(__usad(a, b, c)); CASE(__fns(a, b & 31, int(c % 9) - 4));
    CASE(__dp2a_lo(int(a), int(b), int(c))); CASE(__dp2a_hi(a, b, c)); CASE(__byte_perm(a, b, c));
    CASE(__funnelshift_lc(a, b, c)); CASE(__funnelshift_r(a, b, c)); CASE(llabs(i64(in.la) | 1));
    CASE(u64(wide / ((__int128)in.lc << 20 | 3))); CASE(u64(wide % (in.lc | 1))); CASE(u64(wide * wide >> 50));
    CASE(double(wide)); CASE(u64((__int128)fmin(fabs(x), 1e30) >> 10));

    MATH(ceil); MATH(floor); MATH(rint); MATH(trunc); MATH(cos); MATH(sin); MATH(exp); MATH(exp10); MATH(exp2);
    MATH(log); MATH(log10); MATH(log2); MATH(rcp); MATH(rsqrt); MATH(sqrt);
    SMALL1(__habs, __habs2); SMALL1(__hneg, __hneg2); SMALL1(__hisnan, __hisnan2);
    SMALL2(__hadd, __hadd2); SMALL2(__hsub_sat, __hsub2_sat); SMALL2(__hmul_rn, __hmul2_rn);
    SMALL2(__hmul_sat, __hmul2_sat); SMALL2(__hdiv, __h2div); SMALL2(__hmin, __hmin2); SMALL2(__hmax_nan, __hmax2_nan);
    SMALL2(__heq, __heq2); SMALL2(__hgeu, __hgeu2_mask); SMALL2(__hne, __hbne2); SMALL2(__hlt, __hbltu2);
    SMALL3(__hfma_sat, __hfma2_sat); SMALL3(__hfma_relu, __hfma2_relu);
    CASE(__hcmadd(pa, pb, pc)); CASE(__hcmadd(qa, qb, qc)); CASE(__hisinf(ha)); CASE(__hisinf(ba));
    CASE(__highs2half2(pa, pb)); CASE(__low2bfloat162(qa)); CASE(__half22float2(pa)); CASE(__bfloat1622float2(qa));
    MODES(__half2short, ha); MODES(__half2ull, ha); MODES(__uint2half, a); MODES(__ll2half, in.la);
    MODES(__bfloat162int, ba); MODES(__bfloat162ushort, ba); MODES(__int2bfloat16, a); MODES(__ull2bfloat16, in.la);
    CASE(__half2char_rz(ha)); CASE(__bfloat162uchar_rz(ba)); CASE(__double2half(x)); CASE(__double2bfloat16(x));
    CASE(__float2half2_rn(f)); CASE(__floats2bfloat162_rn(f, g)); CASE(half(ba)); CASE(nv_bfloat16(ha));
    CASE(__nv_fp8x2_e4m3(make_float2(f, g))); CASE(__nv_fp8x4_e5m2(pa, pb)); CASE(__nv_fp8_e4m3(x));
    CASE(__nv_fp8_e5m2(ba)); CASE(__nv_cvt_float_to_fp8(f, __NV_NOSAT, __NV_E4M3));
    CASE(float2(bit_cast<__nv_fp8x2_e5m2>(ha))); CASE(int(bit_cast<__nv_fp8_e4m3>(char(a))));
  }
  return {};
}
