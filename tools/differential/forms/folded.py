"""Operands and pairs of instructions that ptxas folds into one machine instruction."""

from .. import inputs
from ..patterns import BFLOATS, HALVES, WORDS, each

# Not 0 or 1, by which ptxas does not multiply at all, and so leaves a NaN as it was.
FLOAT_LITERALS = {
    "f32": "0f40490fdb 0fbf000000 0f00000123 0f7f800000",
    "f64": "0d400921fb54442d18 0dc008000000000000 0d0000000000000123",
}


def immediates() -> list[str]:
    forms = []
    for type_ in ("u16", "s16", "u32", "s32", "u64", "s64"):
        bits = inputs.kind_of(type_).bits
        values = [7, 1 << bits // 2, 1 << bits - 1, (1 << bits) - 3]
        words = {"T": type_, "K": " ".join(map(hex, values))}
        forms += each("(add|mul.lo|mul.hi|div|rem|min).T =T,$T,K", **words)
        forms += each("(sub.T =T,K,$T|mad.lo.T =T,$T,K,$T|setp.lt.T =pred,$T,K)", **words)
        forms += each("shr.T =T,$T,(1|15|31|32|45|64)", T=type_)
    for type_, literals in FLOAT_LITERALS.items():
        words = {"T": type_, "K": literals}
        forms += each("(add.rn|mul.rn|mul.rz|div.rn|min|max).T =T,$T,K", **words)
        forms += each("fma.rn.T =T,$T,(K,$T|$T,K)", **words)
        forms += each("setp(.lt|.geu).T =pred,$T,K", **words)
    for type_, halves in (("f16x2", "0xc2483555"), ("bf16x2", "0xc0493eab")):
        with_constant = "(add.rn.T =T,$T,t|mul.rn.T =T,$T,t|fma.rn.T =T,$T,$T,t|max.T =T,$T,t)"
        forms += each(f"mov.b32 t,{halves}; {with_constant}", T=type_)
    return [
        *forms,
        *each("shl.T =T,$T,(1|15|31|32|45|64)", T="b16 b32 b64"),
        *each("bfe.T =T,$T,(0,8|8,8|16,16|5,11|27,9|40,3|3,0)", T="u32 s32 u64 s64"),
        *each("bfi.T =T,$T,$T,(0,8|8,8|16,16|5,11|27,9|40,3|3,0)", T="b32 b64"),
        *each("prmt.b32 =b32,$b32,$b32,(0x3210|0x5410|0x8ba9|0xf07c)"),
    ]


def signs() -> list[str]:
    """Negation and magnitude become modifiers of an operand."""
    forms = []
    for type_ in f"f32 {HALVES} {BFLOATS}".split():
        held = "h0" if inputs.kind_of(type_).bits == 16 else "t"
        signed = "(neg.T R,$T|abs.T R,$T|abs.T R,$T; neg.T R,R)"
        uses = "(add.rn.T =T,$T,R|mul.rn.T =T,R,$T|fma.rn.T =T,$T,$T,R|min.T =T,R,$T)"
        forms += each(f"{signed}; {uses}", T=type_, R=held)
    return [
        *forms,
        *each("(neg|abs).f64 w,$f64; (add.rn|mul.rn).f64 =f64,w,$f64"),
        *each("(neg|abs).f64 w,$f64; (setp.lt.f64 =pred,$f64|cvt.rni.s32.f64 =s32),w"),
        *each("(neg|abs).f32 t,$f32; (rcp|sqrt|ex2|sin).approx.ftz.f32 =f32,t"),
        *each("(neg|abs).f32 t,$f32; cvt(.rmi.s32|.rpi.f32).f32 =b32,t"),
        *each("(neg.s32|not.b32) t,$s32; (add.s32 =s32,t,$s32|mad.lo.s32 =s32,$s32,$s32,t)"),
    ]


def pairs() -> list[str]:
    return [
        *each("(add|sub).T w,$T,$T; (add|sub).T =T,w,$T", T="u64"),
        *each("(add|sub).T t,$T,$T; (add|sub|min|max).T =T,t,$T", T=WORDS),
        *each("(add|min|max).T t,$T,$T; (min|max).T =T,t,$T", T=f"{WORDS} u16x2 s16x2"),
        *each("add.T t,$T,$T; (min|max).relu.T =T,t,$T", T="s32 s16x2"),
        *each("shl.b32 t,$b32,(2|19); (add|sub).u32 =u32,$u32,t"),
        *each("shr.T t,$T,(2|31); add.T =T,t,$T", T=WORDS),
        *each("shl.b64 w,$b64,(3|35); (add|sub).u64 =u64,$u64,w"),
        *each("cvt.s64.T w,$T; shl.b64 w,w,4; add.s64 =s64,w,$s64", T=WORDS),
        *each("mul.rn.f32 t,$f32,$f32; mul.rn.f32 =f32,t,(0f40800000|0f3f000000)"),
        *each("mov.b32 {h0,h1},$f16x2; (cvt.f32.f16 =f32|mul.rn.f16 =f16,h0|neg.f16 =f16),h1"),
        *each("shr.u32 t,$b32,(8|16|24); cvt.rn.f32(.u8|.s8|.s16) =f32,t"),
        *each(
            "cvt.rzi.s32.f32 t,$f32; cvt.rzi.s32.f32 u,$f32; cvt.pack.sat.T.s32.b32 =b32,t,u,$b32",
            T="u8 s8",
        ),
        *each("(and|or|xor).pred p,$pred,$pred; (and|or|xor).pred =pred,!p,$pred"),
        "mov.b32 u,$b32; "
        + "; ".join(f"and.b32 t,u,{1 << bit}; setp.ne.b32 =pred,t,0" for bit in range(6)),
    ]
