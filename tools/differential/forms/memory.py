"""Moves, loads, stores and atomics. Each thread works on 16 bytes of its own."""

from ..patterns import BITS, INTEGERS, each

SCALARS = f"b8 u8 s8 {BITS} {INTEGERS} f32 f64"
SPACES = {".global": "in_global", ".shared": "in_shared", ".local": "in_local", "": "in_any"}
ATOMIC_SPACES = {".global": "in_global", ".shared": "in_shared", "": "in_either"}
SCOPES = "(.cta|.cluster|.gpu|.sys)"
EVICTION = "(.L1::evict_normal|.L1::evict_unchanged|.L1::evict_first|.L1::evict_last)"
ATOMICS = {
    "(.and|.or|.xor)": "b32 b64",
    "(.min|.max)": "u32 s32 u64 s64",
    "(.inc|.dec)": "u32",
    ".add": "u32 s32 u64 f32 f64",
    ".add.noftz": "f16 f16x2 bf16 bf16x2",
}


def vector(operand: str, length: int) -> str:
    return "{" + ",".join([operand] * length) + "}"


def in_cell(space: str, forms: list[str], held: str = "b64", reads_back: bool = True) -> list[str]:
    """Fills the cell at [cell] with `held` values first. The fences keep ptxas from forwarding."""
    fill = {"f32": "v4.b32", "f16x2": "v4.b32", "bf16x2": "v4.b32"}.get(held, "v2.b64")
    before = f"st{space}.{fill} [cell],{vector('$' + held, int(fill[1]))}; membar.cta; "
    after = f"; membar.cta; ld{space}.v2.b64 {vector('=b64', 2)},[cell]" if reads_back else ""
    return [(before + form + after).replace("cell", SPACES[space]) for form in forms]


def moves() -> list[str]:
    return [
        *each("mov.T =T,$T", T=f"pred {BITS} {INTEGERS} f32 f64"),
        "mov.b32 =b32,{$b16,$b16}",
        "mov.b64 =b64,{$b32,$b32}",
        "mov.b64 =b64,{$b16,$b16,$b16,$b16}",
        "mov.b32 {=b16,=b16},$b32",
        "mov.b64 {_,=b32},$b64",
        "mov.b64 {=b16,=b16,=b16,=b16},$b64",
        ".reg .b128 y; mov.b128 y,{$b64,$b64}; mov.b128 {=b64,=b64},y",
        *each("mov.u32 =u32,%(tid|ntid|ctaid|nctaid)(.x|.y|.z)"),
        *each("mov.u32 =u32,%lanemask_(eq|lt|le|gt|ge)"),
        *each("mov.u32 =u32,%(laneid|dynamic_smem_size)"),
        "mov.u64 w,%clock64; mov.u64 x,%clock64; setp.le.u64 =pred,w,x",
        *each("isspacep(.global|.shared|.local|.const) =pred,in_any"),
        *each("cvta.const.u64 w,in_const; isspacep(.const|.shared|.local) =pred,w"),
        "cvta.const.u64 w,in_const; ld.b32 =b32,[w+4]",
        *(
            f"cvta{space}.u64 w,{cell}; st.b32 [w],$b32; cvta.to{space}.u64 w,w; "
            f"ld{space}.b32 =b32,[w]"
            for space, cell in SPACES.items()
            if space
        ),
    ]


def loads(opcode: str, cell: str) -> list[str]:
    return [
        *each(f"{opcode}.T =T,[{cell}+8]", T=SCALARS),
        *each(f"{opcode}(.u8|.s8|.u16|.s16|.u32|.s32) =b64,[{cell}+4]"),
        *each(f"{opcode}.v2.T {vector('=T', 2)},[{cell}]", T=f"u8 s8 s16 {BITS}"),
        *each(f"{opcode}.v4.T {vector('=T', 4)},[{cell}]", T="u8 s8 u16 s16 f32"),
    ]


def transfers() -> list[str]:
    forms = loads("ld.const", "in_const")
    for space in SPACES:
        stores = each(f"st{space}.T [cell+8],$T", T=SCALARS)
        stores += each(f"st{space}(.u8|.u16|.u32) [cell+4],$b64")
        stores += each(f"st{space}.v2.T [cell],{vector('$T', 2)}", T=f"u8 {BITS}")
        stores += each(f"st{space}.v4.T [cell],{vector('$T', 4)}", T="u8 u16 f32")
        forms += in_cell(space, stores)
        forms += in_cell(space, loads(f"ld{space}", "cell"), reads_back=False)
    return [
        *forms,
        *each("ld(.param|.param::entry).u64 w,[outputs]; sub.u64 =u64,out,w"),
        "ld.param.u64 w,[inputs]; ldu.global.v2.b32 {=b32,=b32},[w+40]",
        *each("ld.global.nc(|.ca|.cg|.cs).T =T,[in]", T="s8 b32 b64"),
    ]


def hints() -> list[str]:
    """Modifiers and instructions that should change no value."""
    policy = (
        "createpolicy.fractional(.L2::evict_last|.L2::evict_first.L2::evict_unchanged).b64 w,0.5"
    )
    patterns = [
        "ld(.weak|.volatile).global.b32 =b32,[cell]",
        f"ld(.relaxed|.acquire){SCOPES}.global.b32 =b32,[cell]",
        "ld.global(.ca|.cg|.cs|.lu|.cv|.L1::no_allocate).b32 =b32,[cell]",
        "ld.global(.L2::64B|.L2::128B|.L2::256B).b32 =b32,[cell]",
        f"ld.global{EVICTION}.b32 =b32,[cell]",
        "ld.mmio.relaxed.sys.global.b32 =b32,[cell]",
        "st(.weak|.volatile).global.b32 [cell],$b32",
        f"st(.relaxed|.release){SCOPES}.global.b32 [cell],$b32",
        "st.global(.wb|.cg|.cs|.wt).b32 [cell],$b32",
        f"atom(.relaxed|.acquire|.release|.acq_rel){SCOPES}.global.add.u32 =u32,[cell],$u32",
        f"{policy}; ld.global.L2::cache_hint.b32 =b32,[cell],w",
        "createpolicy.range.L2::evict_normal.b64 w,[cell],16,16; "
        "st.global.L2::cache_hint.b32 [cell],$b32,w",
        f"fence(.sc|.acq_rel){SCOPES}",
        "fence.proxy(.alias|.async|.async.global|.async.shared::cta|.async.shared::cluster)",
        "membar(.cta|.gl|.sys)",
        "prefetch.global(.L1|.L2|.L2::evict_last|.L2::evict_normal) [cell]",
        "prefetchu.L1 [cell]",
        "and.b64 w,cell,-128; applypriority.global.L2::evict_normal [w],128",
    ]
    return in_cell(".global", [form for pattern in patterns for form in each(pattern)])


def atomic(space: str, cell: str, pattern: str, type_: str, operands: str = "$T") -> list[str]:
    width = {"f16": "b16", "bf16": "b16", "f16x2": "b32", "bf16x2": "b32"}.get(type_, type_)
    before, after = f"st{space}.{width} [{cell}],$T", f"ld{space}.{width} =T,[{cell}]"
    return each(f"{before}; {pattern}[{cell}],{operands}; {after}", T=type_)


def atomics() -> list[str]:
    forms = []
    for space, cell in ATOMIC_SPACES.items():
        for operation, types in ATOMICS.items():
            for type_ in types.split():
                forms += atomic(space, cell, f"atom{space}{operation}.T =T,", type_)
                forms += atomic(space, cell, f"red{space}{operation}.T ", type_)
        for type_ in ("b32", "b64"):
            forms += atomic(space, cell, f"atom{space}.exch.T =T,", type_)
        for type_ in BITS.split():
            forms += atomic(space, cell, f"atom{space}.cas.T =T,", type_, "$T,$T")
    return forms


def wide_atomics() -> list[str]:
    forms = []
    for space in (".global", ".shared"):
        setup = ".reg .b128 y,z; mov.b128 y,{a0,$b64}; mov.b128 z,{$b64,$b64}"
        swaps = f"atom{space}(.exch.b128 y,[cell]|.cas.b128 y,[cell],y),z"
        forms += in_cell(space, each(f"{setup}; {swaps}; mov.b128 {vector('=b64', 2)},y"))
    for type_ in ("f32", "f16x2", "bf16x2"):
        operation = ".add" if type_ == "f32" else "(.add|.min|.max).noftz"
        for length in (2, 4):
            suffix = f"global{operation}.v{length}.{type_}"
            operands = f"[cell],{vector('$' + type_, length)}"
            updates = each(f"atom.{suffix} {vector('=b32', length)},{operands}")
            forms += in_cell(".global", updates + each(f"red.{suffix} {operands}"), type_)
    return forms
