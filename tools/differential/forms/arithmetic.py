"""Integer, bit and floating-point instructions."""

from ..patterns import BFLOATS, BITS, HALVES, INTEGERS, ROUNDED, SIGNED, WORDS, each, same_type

LONG = "u32 s32 u64 s64"
MAYBE_ROUNDED = "(|.rn|.rz|.rm|.rp)"
CARRY_IN = "selp.b32 t,1,0,$pred; add.cc.u32 t,t,-1; "
CARRY_OUT = "; addc.u32 =u32,0,0"


def integer() -> list[str]:
    return [
        *same_type("(add|sub|mul.lo|mul.hi|div|rem|min|max)", INTEGERS, 2),
        *same_type("(add|min|max)", "u16x2 s16x2", 2),
        *same_type("(add|sub).sat", "s32", 2),
        *same_type("(min|max).relu", "s32 s16x2", 2),
        *same_type("(mad.lo|mad.hi|sad)", INTEGERS, 3),
        *same_type("(mad|mad24).hi.sat", "s32", 3),
        *same_type("mul24(.lo|.hi)", WORDS, 2),
        *same_type("mad24(.lo|.hi)", WORDS, 3),
        *same_type("(abs|neg)", SIGNED, 1),
        *each("mul.wide.T =b32,$T,$T", T="u16 s16"),
        *each("mul.wide.T =b64,$T,$T", T=WORDS),
        *each("mad.wide.T =b32,$T,$T,$b32", T="u16 s16"),
        *each("mad.wide.T =b64,$T,$T,$b64", T=WORDS),
        *each("(dp4a|dp2a.lo|dp2a.hi).A.B =b32,$A,$B,$b32", A=WORDS, B=WORDS),
    ]


def carries() -> list[str]:
    forms = same_type("(add.cc|sub.cc|addc|subc|addc.cc|subc.cc)", LONG, 2)
    forms += same_type("(mad|madc)(.lo|.hi).cc", LONG, 3) + same_type("madc(.lo|.hi)", LONG, 3)
    return [CARRY_IN + form + CARRY_OUT for form in forms]


def bit() -> list[str]:
    return [
        *same_type("(and|or|xor)", f"pred {BITS}", 2),
        *same_type("not", f"pred {BITS}", 1),
        *same_type("cnot", BITS, 1),
        *(f"lop3.b32 =b32,$b32,$b32,$b32,{table}" for table in range(0, 256, 5)),
        *each("lop3(.and|.or).b32 =b32|=pred,$b32,$b32,$b32,(0x80|0x28),$pred"),
        *each("shl.T =T,$T,$count", T=BITS),
        *each("shr.T =T,$T,$count", T=f"{BITS} {INTEGERS}"),
        *each("shf(.l|.r)(.wrap|.clamp).b32 =b32,$b32,$b32,$count"),
        *each("(popc|clz).T =u32,$T", T="b32 b64"),
        *each("bfind(|.shiftamt).T =u32,$T", T=LONG),
        *same_type("brev", "b32 b64", 1),
        # The manual defines these only for a base up to 31, and for fields up to 255.
        "sub.s32 t,$lane,16; fns.b32 =b32,$b32,$lane,t",
        *each("bfe.T =T,$T,$byte,$byte", T=LONG),
        *each("bfi.T =T,$T,$T,$byte,$byte", T="b32 b64"),
        *each("szext(.wrap|.clamp).T =T,$T,$count", T=WORDS),
        *each("bmsk(.wrap|.clamp).b32 =b32,$count,$count"),
        *each("prmt.b32(|.f4e|.b4e|.rc8|.ecl|.ecr|.rc16) =b32,$b32,$b32,$b32"),
    ]


def floating() -> list[str]:
    return [
        *same_type(f"(add|sub|mul){MAYBE_ROUNDED}(|.ftz)(|.sat)", "f32", 2),
        *same_type(f"(add|sub|mul){MAYBE_ROUNDED}", "f64", 2),
        *same_type(f"(fma|mad){ROUNDED}(|.ftz)(|.sat)", "f32", 3),
        *same_type(f"(fma|mad){ROUNDED}", "f64", 3),
        *same_type("div(.rn|.rz|.rm|.rp|.approx|.full)(|.ftz)", "f32", 2),
        *same_type(f"div{ROUNDED}", "f64", 2),
        *same_type(f"(rcp|sqrt){ROUNDED}(|.ftz)", "f32", 1),
        *same_type(f"(rcp|sqrt){ROUNDED}", "f64", 1),
        *same_type("(abs|neg)(|.ftz)", f"f32 {HALVES}", 1),
        *same_type("(abs|neg)", f"f64 {BFLOATS}", 1),
        *same_type("(min|max)(|.ftz)(|.NaN)(|.xorsign.abs)", f"f32 {HALVES}", 2),
        *same_type("(min|max)(|.NaN)(|.xorsign.abs)", BFLOATS, 2),
        *same_type("(min|max)", "f64", 2),
        *same_type("copysign", "f32 f64", 2),
        *each(
            "testp(.finite|.infinite|.number|.notanumber|.normal|.subnormal).T =pred,$T",
            T="f32 f64",
        ),
        *same_type("(add|sub|mul)(|.rn)(|.ftz)(|.sat)", HALVES, 2),
        *same_type("(add|sub|mul)(|.rn)", BFLOATS, 2),
        *same_type("fma.rn(|.ftz)(|.sat|.relu)", HALVES, 3),
        *same_type("fma.rn(|.relu)", BFLOATS, 3),
    ]


def approximate() -> list[str]:
    return [
        *same_type("(rcp|sqrt|rsqrt|sin|cos|lg2|ex2).approx(|.ftz)", "f32", 1),
        *same_type("(rcp.approx.ftz|rsqrt.approx.ftz|rsqrt.approx)", "f64", 1),
        *same_type("tanh.approx", f"f32 {HALVES} {BFLOATS}", 1),
        *same_type("ex2.approx", HALVES, 1),
        *same_type("ex2.approx.ftz", BFLOATS, 1),
    ]
