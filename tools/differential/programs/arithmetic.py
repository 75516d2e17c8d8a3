"""Statements that compute in registers.

Every float operation has a rounding mode, so ptxas may not fuse it, and no NaN's bits are observed.
"""

from ..patterns import ANY_ORDER, ORDERED, ROUNDED, WORDS, each
from .function import Function, Scope

# Each leaves a word in t.
WORD = [
    each("(add|sub|mul.lo|mul.hi|min|max).T t,$T,#T", T=WORDS),
    each("(and|or|xor).b32 t,$b32,#b32"),
    each("(mad.lo|mad.hi|sad|mad24.lo).T t,$T,#T,$T", T=WORDS),
    each("(abs.s32|neg.s32|not.b32|popc.b32|clz.b32|brev.b32|bfind.s32) t,$b32"),
    each("and.b32 v,#b32,63; (shl.b32|shr.u32|shr.s32) t,$b32,v"),
    each("(shf.l.wrap|shf.r.clamp|prmt).b32 t,$b32,$b32,#b32"),
    # Not lop3 itself, which ptxas 13.0 merges wrongly with an xor that shares an operand.
    each("(and|or).b32 t,$b32,#b32; not.b32 t,t; (and|or).b32 t,t,$b32"),
    each("shl.b32 t,$b32,(1|4|27); (add|sub).u32 t,t,$u32"),
    each("(bfe.u32 t,$b32|bfe.s32 t,$b32|bfi.b32 t,$b32,$b32),(3,9|8,8|16,16)"),
    each("and.b32 v,#b32,0xfff; add.u32 v,v,1; (div|rem).T t,$T,v", T=WORDS),
    each("selp.b32 t,#b32,$b32,$pred"),
    each("add.cc.u32 v,$u32,#u32; addc.u32 t,$u32,v"),
    each(
        "cvt.u16.u32 h,$u32; cvt.u16.u32 k,$u32; (mul.lo|max|sub).T h,h,k; cvt.s32.T t,h",
        T="u16 s16",
    ),
    each("(cvt.u32.u64|popc.b64|clz.b64) t,$b64"),
    each("mov.b64 {v,t},$b64"),
]
LONG = [
    each("(add|sub|mul.lo|mul.hi|min|max).T w,$T,#T", T="u64 s64"),
    each("(and|or|xor).b64 w,$b64,#b64"),
    each("mad.wide.T w,$T,#T,$b64", T=WORDS),
    each("and.b32 v,#b32,127; (shl.b64|shr.u64|shr.s64) w,$b64,v"),
    each("(cvt.s64.s32 w,$s32|neg.s64 w,$s64|selp.b64 w,#b64,$b64,$pred)"),
]
FLOAT = [
    each(f"(add|sub|mul){ROUNDED}(|.ftz).f32 =f32,$f32,#f32"),
    each("(add|mul).rn.T =T,$T,#T", T="f32 f64"),
    each(f"fma{ROUNDED}.T =T,$T,#T,$T", T="f32 f64"),
    each("(neg|abs).f32 t,$f32; fma.rn(|.sat).f32 =f32,t,$f32,#f32"),
    each("(min|max).f32 =f32,$f32,#f32"),
    each("(div.rn.f32 =f32,$f32,$f32|abs.f32 t,$f32; sqrt.rn.f32 =f32,t)"),
    each(f"cvt{ROUNDED}.T.s32 =T,$s32", T="f32 f64"),
    each("and.b32 t,$b32,0x83ffffff; or.b32 =f32,t,0x3c000000"),
    each("(cvt.rn.f32.f64 =f32,$f64|cvt.f64.f32 =f64,$f32|cvt.rmi.f32.f32 =f32,$f32)"),
    each("selp.T =T,#T,$T,$pred", T="f32 f64"),
    each("cvt.rn.f16.f32 h,$f32; cvt.rz.f16.f32 k,$f32; fma.rn.f16 h,h,k,h; cvt.f32.f16 =f32,h"),
]
FLOAT_AS_WORD = [
    "mov.b32 t,$f32; setp.nan.f32 p,t,t; selp.b32 t,1,t,p",
    "mov.b64 w,$f64; setp.nan.f64 p,w,w; mov.b64 {t,v},w; xor.b32 t,t,v; selp.b32 t,1,t,p",
]
# Each leaves a truth in p.
INTEGER_TESTS = [
    each("setp(.lt|.le|.gt|.ge).T p,$T,#T", T="u32 s32 s64"),
    each(f"and.b32 t,$b32,3; setp{ORDERED}.u32 p,t,1"),
    each("setp.lt(.and|.or|.xor).s32 p,$s32,$s32,(|!)$pred"),
    ["mov.pred p,$pred"],
]
THREAD_TESTS = [
    each(f"setp{ANY_ORDER}.T p,$T,$T", T="f32 f64"),
    each("setp(.lt|.ge|.eq).u32 p,(lane|thread),(1|16|21|40)"),
    each("and.b32 t,thread,(1|6|32); setp.eq.u32 p,t,0"),
]


def one_of(f: Function, groups: list[list[str]]) -> str:
    return f.dice.pick(f.dice.pick(groups))


def condition(f: Function, scope: Scope, uniform: bool = False) -> None:
    """Sets p."""
    f.emit(one_of(f, INTEGER_TESTS + ([] if uniform else THREAD_TESTS)), scope, uniform)


def integer(f: Function, scope: Scope) -> None:
    # A variable that is the same throughout the block stays so only if all threads change it.
    uniform = scope.whole_block and f.dice.one_in(2)
    groups, value, type_ = (LONG, "w", "b64") if f.dice.one_in(4) else (WORD, "t", "b32")
    mixed = f"xor.{type_} ={type_},{value},${type_}"
    f.emit(f"{one_of(f, groups)}; {mixed}", scope, uniform)
    f.observe("t" if type_ == "b32" else "$b32")


def floating(f: Function, scope: Scope) -> None:
    for _ in range(f.dice.between(1, 3)):
        f.emit(one_of(f, FLOAT), scope)
    f.emit(f.dice.pick(FLOAT_AS_WORD))
    f.keep("t")


def predicated(f: Function, scope: Scope) -> None:
    condition(f, scope)
    f.emit("mov.pred =pred,p")
    for _ in range(f.dice.between(1, 3)):
        guard = f.dice.pick(["@p", "@!p", "@$pred"])
        update = f.dice.pick(["add.u32 =u32,$u32,#u32", "mul.rn.f32 =f32,$f32,#f32"])
        f.emit(f"{guard} {update}", scope)
    f.observe()
