"""Statements that branch, and the choice of each next statement."""

from collections.abc import Callable
from dataclasses import replace

from . import arithmetic, cooperation, memory
from .arithmetic import condition
from .function import Function, Scope

DEEPEST = 5
MOST_NESTED_LOOPS = 3
SIGNATURE = (
    "(.param .b32 result) NAME(.param .b32 word, .param .b64 long, .param .b32 lanes, "
    ".param .b32 depth, .param .b64 results, .param .b64 record)"
)
Statement = Callable[[Function, Scope], None]


def block(f: Function, scope: Scope) -> None:
    f.observe()
    for _ in range(f.dice.between(1, 3)):
        if f.budget > 0:
            statement(f, scope)


def narrowed(f: Function, scope: Scope, ballot: str) -> Scope:
    """The scope of some of the threads. Half the time, `ballot` finds their lanes."""
    inner = replace(scope, lanes=None, whole_block=False, depth=scope.depth + 1)
    if scope.lanes is None or f.dice.one_in(2):
        return inner
    lanes = f.register("lanes")
    f.emit(f"{ballot.replace('LANES', lanes)},{scope.lanes}")
    return replace(inner, lanes=lanes)


def if_else(f: Function, scope: Scope) -> None:
    uniform = scope.whole_block and f.dice.one_in(3)
    otherwise, end = f.fresh("else"), f.fresh("end_if")
    condition(f, scope, uniform)
    arms = [
        replace(scope, depth=scope.depth + 1)
        if uniform
        else narrowed(f, scope, f"vote.sync.ballot.b32 LANES,{truth}")
        for truth in ("p", "!p")
    ]
    f.emit(f"@!p bra {otherwise}")
    block(f, arms[0])
    f.emit(f"bra {end}")
    f.label(otherwise)
    if not f.dice.one_in(3):
        block(f, arms[1])
    f.label(end)


def switch(f: Function, scope: Scope) -> None:
    cases = [f.fresh("case") for _ in range(f.dice.between(2, 5))]
    end, table = f.fresh("end_switch"), f.fresh("table")
    f.emit(f"rem.u32 t,$u32,{len(cases)}", scope)
    inner = narrowed(f, scope, "match.any.sync.b32 LANES,t")
    if f.dice.one_in(2):
        f.emit(f"{table}: .branchtargets {','.join(cases)}; brx.idx t,{table}")
    else:
        for number, case in enumerate(cases):
            f.emit(f"setp.eq.u32 p,t,{number}; @p bra {case}")
    for case in cases:
        f.label(case)
        block(f, inner if inner.lanes else replace(inner, escapes=(*inner.escapes, end)))
        if inner.lanes or not f.dice.one_in(3):
            f.emit(f"bra {end}")
    f.label(end)


def loop(f: Function, scope: Scope) -> None:
    uniform = scope.whole_block and f.dice.one_in(2)
    count, limit = f.register("count"), f.register("limit")
    top, middle, next_, end = map(f.fresh, ("loop", "middle", "continue", "break"))
    f.emit(f"mov.b32 {count},0; rem.u32 {limit},#u32,5", scope, uniform)
    inner = replace(scope, counters=(*scope.counters, count), depth=scope.depth + 1)
    if not uniform:
        inner = replace(narrowed(f, inner, "vote.sync.ballot.b32 LANES,1"), depth=inner.depth)
    if inner.lanes is None:
        inner = replace(inner, escapes=(*inner.escapes, next_, end))
        if f.dice.one_in(5):
            f.emit(f"@$pred bra {middle}")  # A second way in.
    f.label(top)
    if not f.dice.one_in(4):
        f.emit('.pragma "nounroll"')
    f.emit(f"setp.lt.u32 p,{count},{limit}")
    if inner.lanes and not uniform:
        f.emit(f"vote.sync.ballot.b32 {inner.lanes},p,{inner.lanes}")
    f.emit(f"@!p bra {end}")
    block(f, inner)
    f.label(middle)
    block(f, inner)
    f.label(next_)
    f.emit(f"add.u32 {count},{count},1; bra {top}")
    f.label(end)


def escape(f: Function, scope: Scope) -> None:
    condition(f, scope)
    f.emit(f"@p bra {f.dice.pick(scope.escapes)}")


def early_exit(f: Function, scope: Scope) -> None:
    condition(f, scope)
    f.emit("and.b32 t,trace,0x300; setp.eq.and.u32 p,t,0,p; @p st.global.b32 [own],trace; @p exit")


def emit_call(f: Function, scope: Scope, callee: str, depth: str, prototype: str = "") -> None:
    arguments = [("b32", "trace"), ("b64", "$b64"), ("b32", scope.lanes or "0"), ("b32", depth)]
    arguments += [("b64", "out"), ("b64", "own")]
    f.lines.append("{")
    for index, (type_, value) in enumerate(arguments):
        f.emit(f".param .{type_} a{index}; st.param.{type_} [a{index}],{value}")
    names = ",".join(f"a{index}" for index in range(len(arguments)))
    f.emit(f".param .b32 got; call (got),{callee},({names}){prototype}; ld.param.b32 t,[got]")
    f.lines.append("}")
    f.keep("t")


def callable_from(f: Function, scope: Scope) -> list[str]:
    return [
        name
        for name, needs in f.callees
        if (scope.lanes or not needs.lanes) and (scope.whole_block or not needs.whole_block)
    ]


def call(f: Function, scope: Scope) -> None:
    independent = callable_from(f, Scope())
    f.emit("rem.u32 v,$u32,3", scope)
    if len(independent) < 2 or f.dice.one_in(2):
        emit_call(f, scope, f.dice.pick(callable_from(f, scope)), "v")
        return
    prototype = f.fresh("prototype")
    f.emit(f"mov.u64 w,{independent[0]}; mov.u64 x,{independent[-1]}; selp.b64 w,w,x,$pred")
    f.emit(f"{prototype}: .callprototype {SIGNATURE.replace('NAME', '_')}")
    emit_call(f, scope, "w", "v", f",{prototype}")


def statement(f: Function, scope: Scope) -> None:
    f.budget -= 1
    loops = len(scope.counters)
    weights: dict[Statement, int] = {
        arithmetic.integer: 10,
        arithmetic.floating: 4,
        arithmetic.predicated: 3,
        memory.own_cells: 5,
        memory.reduction: 3,
        early_exit: 1,
    }
    if scope.depth < DEEPEST:
        weights |= {if_else: 8, switch: 2, loop: 6 * (loops < MOST_NESTED_LOOPS)}
    if loops < 2:
        weights |= {memory.swap_loop: 1, memory.critical_section: 1}
        weights[call] = 5 * bool(callable_from(f, scope))
    if scope.escapes:
        weights[escape] = 8
    if scope.lanes:
        weights |= {cooperation.vote: 6, cooperation.shuffle: 5, cooperation.warp_mail: 2}
    if scope.whole_block:
        weights |= {cooperation.block_mail: 4, cooperation.block_vote: 2}
        weights[cooperation.read_counters] = 1
    f.dice.weighted(weights)(f, scope)
