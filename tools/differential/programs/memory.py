"""Statements that use memory, with no races.

The results begin with counters that all threads update. A record for each thread follows, whose
second half the thread may also use as it goes.
"""

from ..patterns import each
from .arithmetic import condition
from .function import Function, Scope

# The order in which threads apply these does not matter, as long as each has a cell to itself.
REDUCTIONS = [
    "add.u32 CELL,$u32",
    "xor.b32 CELL,$b32",
    "min.s32 CELL,$s32",
    "max.u32 CELL,$u32",
    "inc.u32 CELL,1000",
    "add.u64 CELL,$u64",
    "add.f32 CELL,0f3f800000",
]
SWAPPED, LOCKED, LOCK = (8 * (len(REDUCTIONS) + n) for n in range(3))
COUNTER_BYTES = 96
RECORD_BYTES = 64
OWN_BYTES = 32

ACCESSES = [
    *each("ld.SPACE(.u8|.s8|.u16|.s16|.b32) t,[w]"),
    *each("st.SPACE(.u8|.u16|.b32) [w],$b32"),
    "and.b64 w,w,-8; ld.SPACE.v2.b32 {t,v},[w]; xor.b32 t,t,v",
    "and.b64 w,w,-8; st.SPACE.b64 [w],$b64",
    "and.b64 w,w,-16; st.SPACE.v4.b32 [w],{$b32,trace,$b32,$b32}",
]
OWN_CELLS = {
    "global": "add.u64 w,own,32",
    "shared": f"mov.u64 w,shared_cells; mad.wide.u32 w,thread,{OWN_BYTES},w",
    "local": "mov.u64 w,local_cells",
}


def declarations(threads: int) -> str:
    return f""".shared .align 16 .b8 shared_cells[{OWN_BYTES * threads}];
.shared .align 8 .b8 counters[{COUNTER_BYTES}];
.shared .align 4 .b8 mail[{4 * threads}];"""


def fill(f: Function, space: str) -> None:
    f.emit(OWN_CELLS[space])
    for offset in range(0, OWN_BYTES, 16):
        f.emit(f"st.{space}.v4.b32 [w+{offset}],{{$b32,$b32,$b32,trace}}")


def own_cells(f: Function, scope: Scope) -> None:
    space = f.dice.pick(list(OWN_CELLS))
    f.emit(OWN_CELLS[space])
    generic = f.dice.one_in(3)
    if generic:
        other = f.dice.pick(list(OWN_CELLS))
        f.emit(f"cvta.{space}.u64 x,w; {OWN_CELLS[other]}; cvta.{other}.u64 w,w")
        f.emit("selp.b64 w,w,x,$pred")
    f.emit("mov.b64 x,w")
    for _ in range(f.dice.between(1, 3)):
        access = f.dice.pick(ACCESSES).replace(".SPACE", "" if generic else f".{space}")
        f.emit(f"and.b32 t,$b32,{OWN_BYTES - 4}; mad.wide.u32 w,t,1,x; {access}", scope)
        f.observe("t")


def reduction(f: Function, scope: Scope) -> None:
    index = f.dice.below(len(REDUCTIONS))
    space, base = f.dice.pick([("global", "out"), ("shared", "counters")])
    operation, operands = REDUCTIONS[index].replace("CELL", f"[{base}+{8 * index}]").split()
    unused = "w," if operation.endswith("64") else "t,"
    opcode, result = f.dice.pick([("red", ""), ("atom", unused)])
    condition(f, scope)
    f.emit(f"{f.dice.pick(['', '@p '])}{opcode}.{space}.{operation} {result}{operands}", scope)


def swap_loop(f: Function, scope: Scope) -> None:
    retry, cell = f.fresh("retry"), f"[counters+{SWAPPED}]"
    f.emit(f"ld.volatile.shared.b32 t,{cell}")
    f.label(retry)
    f.emit(f"add.u32 v,t,$u32; atom.shared.cas.b32 v,{cell},t,v", scope)
    f.emit(f"setp.ne.u32 p,t,v; mov.b32 t,v; @p bra {retry}")


def critical_section(f: Function, scope: Scope) -> None:
    """The loop ends on the release's result. Else ptxas may put a collective before the release."""
    spin, busy = f.fresh("spin"), f.fresh("busy")
    lock, cell = f"[counters+{LOCK}]", f"[counters+{LOCKED}]"
    f.label(spin)
    f.emit(f"atom.acquire.cta.shared.cas.b32 t,{lock},0,1; setp.ne.u32 p,t,0")
    f.emit(f"mov.b32 v,0; @p bra {busy}")
    f.emit(f"ld.shared.b32 t,{cell}; add.u32 t,t,$u32; st.shared.b32 {cell},t", scope)
    f.emit(f"atom.release.cta.shared.exch.b32 v,{lock},0")
    f.label(busy)
    f.emit(f"setp.eq.u32 p,v,0; @p bra {spin}")
