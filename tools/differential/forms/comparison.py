"""Comparison and selection."""

from ..patterns import ANY_ORDER, BFLOATS, BITS, HALVES, INTEGERS, ORDERED, each

NUMBERS = f"{INTEGERS} f32 f64"
COMBINED = "(.and|.or|.xor)"


def comparison() -> list[str]:
    return [
        *each("setp(.eq|.ne).T =pred,$T,$T", T=BITS),
        *each(f"setp{ORDERED}.T =pred,$T,$T", T=INTEGERS),
        *each("setp(.lo|.ls|.hi|.hs).T =pred,$T,$T", T="u16 u32 u64"),
        *each(f"setp{ANY_ORDER}(|.ftz).T =pred,$T,$T", T="f16 f32"),
        *each(f"setp{ANY_ORDER}.T =pred,$T,$T", T="bf16 f64"),
        *each(f"setp{ANY_ORDER}(.f16x2|.ftz.f16x2) =pred|=pred,$f16x2,$f16x2"),
        *each(f"setp{ANY_ORDER}.bf16x2 =pred|=pred,$bf16x2,$bf16x2"),
        *each(f"setp.lt{COMBINED}.T =pred|=pred,$T,$T,(|!)$pred", T=f"{NUMBERS} f16x2 bf16x2"),
        *each(f"setp.geu{COMBINED}.T =pred,$T,$T,(|!)$pred", T="f16 bf16"),
        *each("set.le.D.T =D,$T,$T", D="u32 s32 f32 f16 bf16", T=NUMBERS),
        *each(f"set{ANY_ORDER}(|.ftz).D.f32 =D,$f32,$f32", D="u32 f32"),
        *each(f"set{ANY_ORDER}.T.T =T,$T,$T", T=f"{HALVES} bf16x2"),
        *each("set.gt(|.ftz).D.f16 =D,$f16,$f16", D="u16 s16 u32 s32 f16"),
        *each("set.gt.D.bf16 =D,$bf16,$bf16", D="u16 s16 u32 s32"),
        *each("set.neu(|.ftz).D.f16x2 =D,$f16x2,$f16x2", D="u32 s32 f16x2"),
        *each("set.neu.D.bf16x2 =D,$bf16x2,$bf16x2", D="u32 s32"),
        "set.ge.bf16.f16 =bf16,$f16,$f16",
        *each(f"set.gt{COMBINED}.u32.T =u32,$T,$T,(|!)$pred", T=f"s32 f32 f64 {HALVES} {BFLOATS}"),
        *each("selp.T =T,$T,$T,$pred", T=f"{BITS} {NUMBERS}"),
        *each("slct.T.C =T,$T,$T,$C", T=f"{BITS} {NUMBERS}", C="s32 f32"),
        *each("slct.ftz.T.f32 =T,$T,$T,$f32", T=BITS),
    ]
