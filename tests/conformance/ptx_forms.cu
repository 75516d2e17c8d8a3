// nvcc: -arch=sm_90
// PTX's computing instructions, form by form.
#include "sweep.h"

// A form reads ha, hb, hc (16 bits), a, b, c (32), la, lb, lc (64) and r, and writes some of h, d, l,
// p and q. t and lt are for its own use.
#define FORM(text)               \
  NEXT_CASE : label = text;      \
  asm volatile("{" text ";}");   \
  break

#define H1(op) FORM(op " h,ha")
#define H2(op) FORM(op " h,ha,hb")
#define H3(op) FORM(op " h,ha,hb,hc")
#define W1(op) FORM(op " d,a")
#define W2(op) FORM(op " d,a,b")
#define W3(op) FORM(op " d,a,b,c")
#define L1(op) FORM(op " l,la")
#define L2(op) FORM(op " l,la,lb")
#define L3(op) FORM(op " l,la,lb,lc")

#define SIGNS(F, op, bits) F(op ".u" bits); F(op ".s" bits)
#define INTEGERS(n, op) SIGNS(H##n, op, "16"); SIGNS(W##n, op, "32"); SIGNS(L##n, op, "64")
#define BITS(n, op) H##n(op ".b16"); W##n(op ".b32"); L##n(op ".b64")
#define HALVES(n, op) H##n(op ".f16"); W##n(op ".f16x2")
#define BFLOATS(n, op) H##n(op ".bf16"); W##n(op ".bf16x2")
#define ROUNDED(F, op, rest) F(op ".rn" rest); F(op ".rz" rest); F(op ".rm" rest); F(op ".rp" rest)
#define INTEGRAL(rest) FORM("cvt.rni" rest); FORM("cvt.rzi" rest); FORM("cvt.rmi" rest); FORM("cvt.rpi" rest)
#define IEEE(n, op) ROUNDED(W##n, op, ".f32"); ROUNDED(W##n, op, ".ftz.f32"); ROUNDED(L##n, op, ".f64")
#define APPROXIMATE(op) W1(op ".approx.f32"); W1(op ".approx.ftz.f32")

#define TO_INTEGERS(mode, from, x)                                                   \
  FORM("cvt" mode ".u8" from " d," x); FORM("cvt" mode ".s8" from " d," x);          \
  TO_WIDER_INTEGERS(mode, from, x)
#define TO_WIDER_INTEGERS(mode, from, x)                                             \
  FORM("cvt" mode ".u16" from " h," x); FORM("cvt" mode ".s16" from " h," x);        \
  FORM("cvt" mode ".u32" from " d," x); FORM("cvt" mode ".s32" from " d," x);        \
  FORM("cvt" mode ".u64" from " l," x); FORM("cvt" mode ".s64" from " l," x)
#define FROM_INTEGERS(to, x)                                                         \
  FORM("cvt" to ".u16 " x ",ha"); FORM("cvt" to ".s16 " x ",ha");                    \
  FORM("cvt" to ".u32 " x ",a"); FORM("cvt" to ".s32 " x ",a");                      \
  FORM("cvt" to ".u64 " x ",la"); FORM("cvt" to ".s64 " x ",la")

#define ORDERS(op, rest)                                                             \
  FORM(op ".eq" rest); FORM(op ".ne" rest); FORM(op ".lt" rest); FORM(op ".le" rest); \
  FORM(op ".gt" rest); FORM(op ".ge" rest)
#define CONDITIONS(op, rest)                                                         \
  ORDERS(op, rest); FORM(op ".equ" rest); FORM(op ".neu" rest); FORM(op ".ltu" rest); \
  FORM(op ".leu" rest); FORM(op ".gtu" rest); FORM(op ".geu" rest); FORM(op ".num" rest); \
  FORM(op ".nan" rest)
#define CLASSES(rest)                                                                \
  FORM("testp.finite" rest); FORM("testp.infinite" rest); FORM("testp.number" rest); \
  FORM("testp.notanumber" rest); FORM("testp.normal" rest); FORM("testp.subnormal" rest)
#define EXTREMES(op)                                                                 \
  INTEGERS(2, op); SIGNS(W2, op, "16x2"); W2(op ".relu.s32"); W2(op ".relu.s16x2");  \
  W2(op ".f32"); W2(op ".ftz.f32"); W2(op ".NaN.f32"); W2(op ".xorsign.abs.f32");    \
  W2(op ".ftz.NaN.xorsign.abs.f32"); L2(op ".f64"); HALVES(2, op); HALVES(2, op ".ftz.NaN"); \
  HALVES(2, op ".xorsign.abs"); BFLOATS(2, op); BFLOATS(2, op ".NaN.xorsign.abs")
#define VIDEO(op)                                                                    \
  FORM(op ".u32.u32.u32 d,a,b"); FORM(op ".s32.s32.u32.sat d,a,b.h1");               \
  FORM(op ".u32.s32.s32.sat d,a,b"); FORM(op ".s32.s32.s32.add d,a.b1,b.b3,c");      \
  FORM(op ".s32.u32.s32.sat d,a.h0,b.b2"); FORM(op ".u32.u32.u32.sat d,a.h1,b.b0");  \
  FORM(op ".s32.s32.s32.sat d,a,b"); FORM(op ".u32.u32.u32.add d,a,b,c");            \
  SIMD(op)
#define SIMD(op)                                                                     \
  W3(op "2.u32.u32.u32"); W3(op "2.s32.s32.s32.sat"); W3(op "2.s32.s32.u32.add");    \
  FORM(op "2.u32.s32.u32.sat d.h1,a.h03,b.h21,c"); W3(op "4.s32.s32.s32");           \
  W3(op "4.u32.u32.u32.sat"); W3(op "4.u32.u32.u32.add");                            \
  FORM(op "4.s32.u32.s32.sat d.b310,a.b0527,b.b6143,c")
// The carry comes in from r, and goes out to p.
#define CARRY(text) FORM("selp.b32 t,1,0,r; add.cc.u32 t,t,-1; " text "; addc.u32 t,0,0; setp.ne.u32 p,t,0")
#define NONZERO(F, op) FORM("max.u16 hb,hb,1; max.u32 b,b,1; max.u64 lb,lb,1; " op " " F)
#define DIVISION(op)                                                                 \
  NONZERO("h,ha,hb", op ".u16"); NONZERO("h,ha,hb", op ".s16"); NONZERO("d,a,b", op ".u32"); \
  NONZERO("d,a,b", op ".s32"); NONZERO("l,la,lb", op ".u64"); NONZERO("l,la,lb", op ".s64")

__device__ Outcome evaluate(int which, Operands in) {
  asm volatile(
      ".reg .b16 h,ha,hb,hc; .reg .b32 d,a,b,c,t; .reg .b64 l,la,lb,lc,lt; .reg .pred p,q,r;"
      "mov.b32 a,%0; mov.b32 b,%1; mov.b32 c,%2; mov.b64 la,%3; mov.b64 lb,%4; mov.b64 lc,%5;"
      "mov.b32 {ha,h},a; mov.b32 {hb,h},b; mov.b32 {hc,h},c; setp.lt.s32 r,%6,0;"
      "mov.b16 h,0; mov.b32 d,0; mov.b64 l,0; mov.pred p,0; mov.pred q,0;" ::"r"(in.a),
      "r"(in.b), "r"(in.c), "l"(in.la), "l"(in.lb), "l"(in.lc), "r"(in.flags));
  const char* label = nullptr;
  switch (which) {
    INTEGERS(2, "add"); INTEGERS(2, "sub"); W2("add.sat.s32"); W2("sub.sat.s32"); SIGNS(W2, "add", "16x2");
    INTEGERS(2, "mul.lo"); INTEGERS(2, "mul.hi"); INTEGERS(3, "mad.lo"); INTEGERS(3, "mad.hi");
    W3("mad.hi.sat.s32"); INTEGERS(3, "sad");
    FORM("mul.wide.u16 d,ha,hb"); FORM("mul.wide.s16 d,ha,hb"); FORM("mul.wide.u32 l,a,b"); FORM("mul.wide.s32 l,a,b");
    FORM("mad.wide.u16 d,ha,hb,c"); FORM("mad.wide.s16 d,ha,hb,c");
    FORM("mad.wide.u32 l,a,b,lc"); FORM("mad.wide.s32 l,a,b,lc");
    SIGNS(W2, "mul24.lo", "32"); SIGNS(W2, "mul24.hi", "32"); SIGNS(W3, "mad24.lo", "32");
    SIGNS(W3, "mad24.hi", "32"); W3("mad24.hi.sat.s32");
    DIVISION("div"); DIVISION("rem"); INTEGERS(2, "div"); INTEGERS(2, "rem");
    H1("abs.s16"); W1("abs.s32"); L1("abs.s64"); H1("neg.s16"); W1("neg.s32"); L1("neg.s64");
    EXTREMES("min"); EXTREMES("max");
    SIGNS(W3, "dp4a.u32", "32"); SIGNS(W3, "dp4a.s32", "32");
    SIGNS(W3, "dp2a.lo.u32", "32"); SIGNS(W3, "dp2a.hi.s32", "32");
    CARRY("add.cc.u32 d,a,b"); CARRY("addc.cc.s32 d,a,b"); CARRY("addc.u32 d,a,b"); CARRY("sub.cc.u32 d,a,b");
    CARRY("subc.cc.u32 d,a,b"); CARRY("subc.s32 d,a,b"); CARRY("addc.cc.u64 l,la,lb"); CARRY("subc.cc.s64 l,la,lb");
    CARRY("mad.lo.cc.u32 d,a,b,c"); CARRY("madc.hi.cc.u32 d,a,b,c"); CARRY("madc.hi.cc.s32 d,a,b,c");
    CARRY("madc.lo.cc.u64 l,la,lb,lc"); CARRY("madc.hi.u64 l,la,lb,lc");
    FORM("sub.cc.u64 lt,la,lb; subc.u32 d,a,b");

    BITS(2, "and"); BITS(2, "or"); BITS(2, "xor"); BITS(1, "not"); BITS(1, "cnot");
    FORM("setp.lt.s32 p,a,0; and.pred q,p,r; xor.pred p,p,r"); FORM("setp.lt.s32 p,a,0; or.pred q,p,r; not.pred p,p");
    FORM("lop3.b32 d,a,b,c,0x6a"); FORM("lop3.b32 d,a,b,c,(0xf0 & ~0xcc | 0xaa) & 255");
    FORM("lop3.or.b32 d|p,a,b,c,0x80,r"); FORM("lop3.and.b32 _|p,a,b,c,0x40,r");
    FORM("shl.b16 h,ha,b"); FORM("shl.b32 d,a,b"); FORM("shl.b64 l,la,b");
    FORM("shr.u16 h,ha,b"); FORM("shr.s16 h,ha,b"); SIGNS(W2, "shr", "32"); FORM("shr.u64 l,la,b"); FORM("shr.s64 l,la,b");
    W3("shf.l.wrap.b32"); W3("shf.l.clamp.b32"); W3("shf.r.wrap.b32"); W3("shf.r.clamp.b32");
    W1("popc.b32"); FORM("popc.b64 d,la"); W1("clz.b32"); FORM("clz.b64 d,la"); W1("brev.b32"); L1("brev.b64");
    SIGNS(W1, "bfind", "32"); SIGNS(W1, "bfind.shiftamt", "32"); FORM("bfind.u64 d,la"); FORM("bfind.s64 d,la");
    FORM("bfind.shiftamt.u64 d,la"); FORM("bfind.shiftamt.s64 d,la");
    FORM("and.b32 t,b,31; shr.s32 c,c,2; rem.s32 c,c,20; fns.b32 d,a,t,c");
    SIGNS(W3, "bfe", "32"); FORM("bfi.b32 d,a,~5,b,c"); FORM("cvt.u32.u64 t,la; bfi.b32 d,t,a,b,c");
    FORM("and.b32 b,b,127; and.b32 c,c,127; bfe.u64 l,la,b,c"); FORM("and.b32 b,b,127; and.b32 c,c,127; bfe.s64 l,la,b,c");
    FORM("and.b32 b,b,127; and.b32 c,c,127; bfi.b64 l,la,lb,b,c");
    SIGNS(W2, "szext.wrap", "32"); SIGNS(W2, "szext.clamp", "32"); W2("bmsk.wrap.b32"); W2("bmsk.clamp.b32");
    W3("prmt.b32"); W3("prmt.b32.f4e"); W3("prmt.b32.b4e"); W3("prmt.b32.rc8"); W3("prmt.b32.ecl");
    W3("prmt.b32.ecr"); W3("prmt.b32.rc16");

    IEEE(2, "add"); IEEE(2, "sub"); IEEE(2, "mul"); IEEE(3, "fma"); IEEE(2, "div"); IEEE(1, "rcp"); IEEE(1, "sqrt");
    W2("add.sat.f32"); W2("mul.rz.ftz.sat.f32"); W3("fma.rm.sat.f32"); W3("mad.rn.f32"); L3("mad.rz.f64");
    L1("rcp.rn.ftz.f64");
    W1("abs.f32"); W1("abs.ftz.f32"); L1("abs.f64"); W1("neg.f32"); W1("neg.ftz.f32"); L1("neg.f64");
    W2("copysign.f32"); L2("copysign.f64"); CLASSES(".f32 p,a"); CLASSES(".f64 p,la");
    APPROXIMATE("rcp"); APPROXIMATE("sqrt"); APPROXIMATE("rsqrt"); APPROXIMATE("sin"); APPROXIMATE("cos");
    APPROXIMATE("lg2"); APPROXIMATE("ex2"); W1("tanh.approx.f32");
    W2("div.approx.f32"); W2("div.approx.ftz.f32"); W2("div.full.f32"); W2("div.full.ftz.f32");
    L1("rcp.approx.ftz.f64"); L1("rsqrt.approx.ftz.f64"); L1("rsqrt.approx.f64");
    HALVES(2, "add"); HALVES(2, "sub.ftz"); HALVES(2, "mul"); HALVES(2, "mul.ftz.sat"); HALVES(2, "add.sat");
    HALVES(3, "fma.rn"); HALVES(3, "fma.rn.ftz.relu"); HALVES(3, "fma.rn.sat");
    HALVES(1, "neg"); HALVES(1, "neg.ftz"); HALVES(1, "abs"); HALVES(1, "abs.ftz");
    HALVES(1, "ex2.approx"); HALVES(1, "tanh.approx");
    BFLOATS(2, "add"); BFLOATS(2, "sub"); BFLOATS(2, "mul"); BFLOATS(3, "fma.rn"); BFLOATS(3, "fma.rn.relu");
    BFLOATS(1, "neg"); BFLOATS(1, "abs"); BFLOATS(1, "ex2.approx.ftz"); BFLOATS(1, "tanh.approx");

    ORDERS("setp", ".u16 p,ha,hb"); ORDERS("setp", ".s16 p,ha,hb"); ORDERS("setp", ".u32 p,a,b");
    ORDERS("setp", ".s32 p,a,b"); ORDERS("setp", ".u64 p,la,lb"); ORDERS("setp", ".s64 p,la,lb");
    FORM("setp.lo.u32 p,a,b"); FORM("setp.ls.u32 p,a,b"); FORM("setp.hi.u32 p,a,b"); FORM("setp.hs.u32 p,a,b");
    FORM("setp.lt.s16 p,ha,-3"); CONDITIONS("setp", ".f32 p,a,b"); CONDITIONS("setp", ".f64 p,la,lb");
    CONDITIONS("setp", ".f16x2 p|q,a,b"); FORM("setp.lt.ftz.f32 p|q,a,b"); FORM("setp.eq.ftz.f16 p,ha,hb");
    FORM("setp.gtu.bf16 p,ha,hb"); FORM("setp.le.and.bf16x2 p|q,a,b,r"); FORM("setp.lt.and.s32 p|q,a,b,r");
    FORM("setp.ge.or.f32 p|q,a,b,!r"); FORM("setp.ne.xor.b64 p,la,lb,r"); FORM("setp.lt.xor.s32 r|q,a,b,r");
    W2("set.lt.u32.s32"); W2("set.ge.f32.f32"); FORM("set.neu.and.s32.f64 d,la,lb,!r"); W2("set.eq.ftz.u32.f32");
    H2("set.lt.f16.f16"); H2("set.gt.bf16.f16"); H2("set.ne.u16.bf16"); FORM("set.le.f16.s32 h,a,b");
    FORM("set.lt.s32.f16 d,ha,hb"); W2("set.ltu.f16x2.f16x2"); W2("set.ge.u32.f16x2"); W2("set.gt.bf16x2.bf16x2");
    FORM("set.eq.or.ftz.f16x2.f16x2 d,a,b,r");
    FORM("selp.b16 h,ha,hb,r"); FORM("selp.f32 d,a,0f3fc00000,r"); FORM("selp.f64 l,-1.5,lb,r");
    W3("slct.u32.s32"); W3("slct.f32.f32"); FORM("slct.ftz.b64.f32 l,la,lb,c");

    TO_INTEGERS("", ".u8", "a"); TO_INTEGERS("", ".s8", "ha"); TO_INTEGERS("", ".u16", "a");
    TO_INTEGERS("", ".s16", "ha"); TO_INTEGERS("", ".u32", "la"); TO_INTEGERS("", ".s32", "a");
    TO_INTEGERS("", ".s64", "la"); FORM("cvt.s8.s32 l,a"); FORM("cvt.u16.s8 l,a"); FORM("cvt.s32.u64 l,la");
    W1("cvt.sat.u8.s32"); W1("cvt.sat.s8.u32"); W1("cvt.sat.s16.s32"); W1("cvt.sat.u32.s32"); W1("cvt.sat.s32.u32");
    W1("cvt.sat.u32.s8"); L1("cvt.sat.u64.s64"); L1("cvt.sat.s64.u64"); FORM("cvt.sat.s32.s64 d,la");
    FORM("cvt.sat.u16.u64 h,la"); FORM("cvt.sat.u64.s16 l,ha");
    TO_INTEGERS(".rzi", ".f32", "a"); TO_INTEGERS(".rni", ".f32", "a"); TO_INTEGERS(".rpi.ftz.sat", ".f32", "a");
    TO_INTEGERS(".rzi", ".f64", "la"); TO_INTEGERS(".rmi", ".f64", "la");
    TO_INTEGERS(".rni", ".f16", "ha"); TO_WIDER_INTEGERS(".rpi", ".bf16", "ha");
    FROM_INTEGERS(".rn.f32", "d"); FROM_INTEGERS(".rm.f32", "d"); FROM_INTEGERS(".rn.f64", "l");
    FROM_INTEGERS(".rp.f64", "l"); FROM_INTEGERS(".rn.f16", "h"); FROM_INTEGERS(".rz.f16", "h");
    FROM_INTEGERS(".rn.bf16", "h"); FROM_INTEGERS(".rp.bf16", "h");
    W1("cvt.rn.f32.s8"); FORM("cvt.rn.f16.u8 h,a"); W1("cvt.rn.sat.f32.s32");
    INTEGRAL(".f32.f32 d,a"); INTEGRAL(".ftz.sat.f32.f32 d,a"); INTEGRAL(".f64.f64 l,la");
    INTEGRAL(".f16.f16 h,ha"); INTEGRAL(".bf16.bf16 h,ha");
    W1("cvt.f32.f32"); W1("cvt.ftz.f32.f32"); W1("cvt.sat.f32.f32"); L1("cvt.sat.f64.f64"); H1("cvt.sat.f16.f16");
    FORM("cvt.f64.f32 l,a"); FORM("cvt.ftz.f64.f32 l,a"); FORM("cvt.sat.f64.f32 l,a"); FORM("cvt.f32.f16 d,ha");
    FORM("cvt.ftz.sat.f32.f16 d,ha"); FORM("cvt.f64.f16 l,ha"); FORM("cvt.f32.bf16 d,ha");
    FORM("cvt.ftz.f32.bf16 d,ha"); FORM("cvt.f64.bf16 l,ha"); H1("cvt.rn.f16.bf16"); H1("cvt.rz.bf16.f16");
    ROUNDED(FORM, "cvt", ".f32.f64 d,la"); ROUNDED(FORM, "cvt", ".ftz.f32.f64 d,la");
    ROUNDED(FORM, "cvt", ".f16.f32 h,a"); ROUNDED(FORM, "cvt", ".f16.f64 h,la");
    ROUNDED(FORM, "cvt", ".bf16.f32 h,a"); ROUNDED(FORM, "cvt", ".bf16.f64 h,la");
    FORM("cvt.rp.ftz.sat.f16.f32 h,a"); FORM("cvt.rm.ftz.f16.f32 h,a"); W1("cvt.rni.ftz.f32.f32"); FORM("cvt.rp.ftz.bf16.f32 h,a"); FORM("cvt.rn.relu.f16.f32 h,a");
    FORM("cvt.rn.satfinite.f16.f32 h,a"); FORM("cvt.rz.relu.satfinite.bf16.f32 h,a");
    W2("cvt.rn.f16x2.f32"); W2("cvt.rz.relu.f16x2.f32"); W2("cvt.rn.satfinite.bf16x2.f32");
    W1("cvt.rna.tf32.f32"); W1("cvt.rna.satfinite.tf32.f32"); W1("cvt.rn.tf32.f32"); W1("cvt.rz.relu.tf32.f32");
    FORM("cvt.rn.satfinite.e4m3x2.f32 h,a,b"); FORM("cvt.rn.satfinite.relu.e5m2x2.f32 h,a,b");
    FORM("cvt.rn.satfinite.relu.e4m3x2.f16x2 h,a"); FORM("cvt.rn.satfinite.e5m2x2.f16x2 h,a");
    FORM("cvt.rn.f16x2.e4m3x2 d,ha"); FORM("cvt.rn.relu.f16x2.e5m2x2 d,ha");
    W2("cvt.pack.sat.u16.s32"); W2("cvt.pack.sat.s16.s32"); W3("cvt.pack.sat.u8.s32.b32");
    W3("cvt.pack.sat.s8.s32.b32"); W3("cvt.pack.sat.s4.s32.b32"); W3("cvt.pack.sat.u2.s32.b32");

    FORM("mov.b32 d,{hb,ha}"); FORM("mov.b64 l,{hc,ha,hb,ha}"); FORM("mov.b64 {_,d},la"); FORM("mov.b64 {ha,hb,h,hc},la");
    FORM(".reg .b8 x<4>; mov.b32 {x0,x1,x2,x3},a; mov.b32 d,{x2,x0,x3,x1}; mov.b16 h,{x3,x0}");
    FORM(".reg .b128 x; mov.b128 x,{la,lb}; mov.b128 {lt,l},x");
    FORM(".reg .v2 .b32 v; mov.v2.b32 v,{a,b}; mov.v2.b32 {b,d},{v.y,v.x}; sub.u32 d,d,v.g");
    FORM("mov.f32 d,0.1"); FORM("mov.f64 l,1e-3*4.0"); FORM("mov.b64 l,(-7/2<<010)+(3>2?WARP_SZ:0b11)");

    VIDEO("vadd"); VIDEO("vsub"); VIDEO("vabsdiff"); VIDEO("vmin"); VIDEO("vmax"); SIMD("vavrg");
    W2("vshl.u32.u32.u32.clamp"); W2("vshl.s32.s32.u32.wrap"); W3("vshl.u32.u32.u32.clamp.add");
    FORM("vshl.s32.s32.u32.wrap d,a.b1,b.b0"); W2("vshr.s32.s32.u32.clamp"); W3("vshr.u32.u32.u32.wrap.add");
    FORM("vshr.u32.s32.u32.clamp d,a.h1,b.b0");
    W3("vmad.u32.u32.u32"); FORM("vmad.s32.s32.u32.sat d,a.h0,b.h1,c"); W3("vmad.s32.s32.s32.sat"); W3("vmad.s32.s32.s32.po.shr7");
    FORM("vmad.s32.u32.s32.shr7 d,a.b0,b.h1,c");
    FORM("vmad.s32.u32.u32.sat.shr15 d,-a.h0,b.h1,c"); FORM("vmad.s32.s32.s32 d,a.b1,b.h0,-c");
    W2("vset.s32.u32.lt"); W3("vset.u32.u32.ge.add"); FORM("vset.s32.s32.ne d,a.b0,b.h1");
    W3("vset2.s32.s32.gt"); W3("vset2.u32.u32.le.add"); W3("vset4.u32.s32.eq"); FORM("vset4.s32.s32.lt.add d.b20,a,b,c");
  }
  u64 bits;
  asm volatile(
      "selp.b32 t,1<<16,0,p; @q or.b32 t,t,1<<17; cvt.u32.u16 a,h; or.b32 t,t,a;"
      "mov.b64 lt,{d,t}; xor.b64 %0,l,lt;"
      : "=l"(bits));
  return {label, bits};
}
