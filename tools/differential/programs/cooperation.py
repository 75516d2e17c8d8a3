"""Statements in which the threads of a warp or a block exchange values."""

from ..patterns import each
from . import memory
from .arithmetic import condition
from .function import Function, Scope

VOTES = [
    *each("vote.sync(.all|.any|.uni).pred q,(|!)p,LANES; selp.b32 t,3,5,q"),
    *each("vote.sync.ballot.b32 t,(|!)p,LANES"),
    "and.b32 v,$b32,3; match.any.sync.b32 t,v,LANES",
    "selp.b64 w,ul,l0,p; match.any.sync.b64 t,w,LANES",
    "selp.b32 v,1,2,p; match.all.sync.b32 v|q,v,LANES; selp.b32 t,3,5,q",
]
REDUCTIONS = each("redux.sync(.add.u32|.min.s32|.max.u32|.xor.b32) t,$b32,LANES")
BARRIERS = ["bar.sync 0", "barrier.sync 0", "barrier.sync 1"]
OWN_MAIL = "mov.u64 w,mail; mad.wide.u32 x,thread,4,w"


def vote(f: Function, scope: Scope) -> None:
    condition(f, scope)
    text = f.dice.pick(VOTES + (REDUCTIONS if f.needs_sm_90 else []))
    f.emit(text.replace("LANES", str(scope.lanes)), scope)
    f.keep("t")


def is_present(f: Function, scope: Scope, lane: str) -> None:
    """Sets q to whether a lane is here. What one that is not would give is undefined."""
    f.emit(f"vote.sync.ballot.b32 v,1,{scope.lanes}; shr.u32 v,v,{lane}")
    f.emit("and.b32 v,v,1; setp.ne.u32 q,v,0")


def shuffle(f: Function, scope: Scope) -> None:
    mode = f.dice.pick(["idx", "up", "down", "bfly"])
    step, source = f.register("step"), f.register("source")
    f.emit(f"and.b32 {step},#b32,31", scope)
    rule = {"idx": "mov.b32 S,", "up": "sub.u32 S,lane,", "down": "add.u32 S,lane,"}
    f.emit(rule.get(mode, "xor.b32 S,lane,").replace("S", source) + step)
    f.emit(f"shfl.sync.{mode}.b32 t,$b32,{step},{0 if mode == 'up' else 31},{scope.lanes}")
    is_present(f, scope, source)
    f.emit("selp.b32 t,t,0,q")
    f.keep("t")


def warp_mail(f: Function, scope: Scope) -> None:
    source = f.register("source")
    f.emit(f"{OWN_MAIL}; st.shared.b32 [x],$b32; and.b32 {source},$b32,31", scope)
    is_present(f, scope, source)
    f.emit(f"bar.warp.sync {scope.lanes}; sub.u32 t,thread,lane; add.u32 t,t,{source}")
    f.emit(f"mad.wide.u32 x,t,4,w; @q ld.shared.b32 t,[x]; bar.warp.sync {scope.lanes}")
    f.keep("t")


def block_mail(f: Function, scope: Scope) -> None:
    f.emit(f"{OWN_MAIL}; st.shared.b32 [x],$b32; {f.dice.pick(BARRIERS)}", scope)
    f.emit(f"rem.u32 t,$u32,{f.threads}; mad.wide.u32 x,t,4,w; ld.shared.b32 t,[x]", scope)
    f.emit(f.dice.pick(BARRIERS))
    f.keep("t")


def block_vote(f: Function, scope: Scope) -> None:
    condition(f, scope)
    opcode = f.dice.pick(["bar", "barrier"])
    outcomes = each(
        "(popc.u32 t,0,p|or.pred q,0,p; selp.b32 t,3,5,q|and.pred q,0,!p; selp.b32 t,3,5,q)"
    )
    f.emit(f"{opcode}.red.{f.dice.pick(outcomes)}")
    f.keep("t")


def read_counters(f: Function, _: Scope) -> None:
    """Each lane reads one word of the block's counters."""
    f.emit(f"{f.dice.pick(BARRIERS)}; rem.u32 t,lane,{memory.COUNTER_BYTES // 4}")
    f.emit("mov.u64 w,counters; mad.wide.u32 w,t,4,w; ld.shared.b32 t,[w]")
    f.emit(f.dice.pick(BARRIERS))
    f.keep("t")
