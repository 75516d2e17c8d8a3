"""cvt, between every two types that it joins."""

import itertools

from ..patterns import INTEGERS, INTEGRAL, ROUNDED, each

ALL_INTEGERS = f"u8 s8 {INTEGERS}".split()
FLOATS = ["f16", "bf16", "f32", "f64"]


def bounds(integer: str) -> tuple[int, int]:
    count = 1 << int(integer[1:])
    return (0, count) if integer[0] == "u" else (-count // 2, count // 2)


def modifiers(to: str, source: str) -> str:
    """The pattern of all that the manual allows."""
    if to not in FLOATS and source not in FLOATS:
        fits = bounds(to)[0] <= bounds(source)[0] and bounds(source)[1] <= bounds(to)[1]
        return "" if fits else "(|.sat)"
    if to not in FLOATS:
        rounding = INTEGRAL
    elif to == source:
        rounding = "(|.rni|.rzi|.rmi|.rpi)"
    elif source in FLOATS and int(source[-2:]) < int(to[-2:]):
        rounding = ""
    else:
        rounding = ROUNDED
    flush = "(|.ftz)" if "f32" in (to, source) else ""
    return rounding + flush + ("" if "bf16" in (to, source) else "(|.sat)")


def conversion() -> list[str]:
    forms = []
    for to, source in itertools.product(ALL_INTEGERS + FLOATS, repeat=2):
        if not ({to, source} & {"u8", "s8"} and "bf16" in (to, source)):
            forms += each(f"cvt{modifiers(to, source)}.{to}.{source} ={to},${source}")
    return [
        *forms,
        # Registers may be wider than the types.
        *each("cvt.D.S =(b32|b64),$b64", D="u8 s8 u16 s16 u32 s32", S="s8 u16 s32"),
        *each("cvt.rzi.D.f32 =(b32|b64),$f32", D="u8 s8 u16 s16"),
        *each("cvt(.rn|.rz)(|.relu)(|.satfinite).D.f32 =D,$f32", D="f16 bf16"),
        *each("cvt(.rn|.rz)(|.relu)(|.satfinite).D.f32 =D,$f32,$f32", D="f16x2 bf16x2"),
        *each("cvt(.rna|.rna.satfinite|.rn|.rz|.rn.relu|.rz.relu).tf32.f32 =tf32,$f32"),
        *each("cvt.rn.satfinite(|.relu).D.f32 =D,$f32,$f32", D="e4m3x2 e5m2x2"),
        *each("cvt.rn.satfinite(|.relu).D.f16x2 =D,$f16x2", D="e4m3x2 e5m2x2"),
        *each("cvt.rn(|.relu).f16x2.S =f16x2,$S", S="e4m3x2 e5m2x2"),
        *each("cvt.pack.sat(.u16|.s16).s32 =b32,$s32,$s32"),
        *each("cvt.pack.sat(.u2|.s2|.u4|.s4|.u8|.s8).s32.b32 =b32,$s32,$s32,$b32"),
    ]
