"""A whole random program: a kernel, and a few functions for it to call."""

import struct
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

from .. import inputs
from ..case import KERNEL_PARAMETERS, Case, Launch
from ..dice import Dice
from . import control, cooperation, memory
from .arithmetic import FLOAT_AS_WORD
from .function import VARIABLES, Function, Scope

BLOCKS = 2
BLOCK_SIZES = [32, 45, 64, 64, 80, 96, 128]
FIRST_RANDOM_ROW = 1024

# The variables start as functions of r0, l0 and u0.
START = """.local .align 16 .b8 local_cells[32];
mov.u32 thread,%tid.x; mov.u32 lane,%laneid; mad.lo.u32 trace,r0,0x9e3779b1,thread;
shf.l.wrap.b32 r1,trace,r0,11; mul.hi.u32 r2,trace,r1; mov.b64 {r3,r4},l0;
mad.wide.u32 l1,trace,r1,l0; cvt.rn.f32.s8 f0,r0; cvt.rn.f32.s16 f1,r1; cvt.rn.f32.s32 f2,r2;
cvt.rn.f64.s32 d0,r3; setp.lt.s32 p0,r1,0; setp.lt.u32 p1,r3,r4;
mul.lo.u32 u1,u0,0x85ebca6b; mul.wide.s32 ul,u0,u1; setp.lt.s32 up,u1,0"""


def device_function(f: Function, name: str, needs: Scope) -> str:
    end = f.fresh("return")
    f.emit("ld.param.b32 r0,[word]; ld.param.b64 l0,[long]; mov.u32 u0,%ctaid.x")
    f.emit("ld.param.b64 out,[results]; ld.param.b64 own,[record]")
    f.emit(f"add.u32 u0,u0,{f.dice.bits(32)}; {START}")
    memory.fill(f, "local")
    scope = Scope(escapes=(end,))
    if needs.lanes:
        scope = Scope(f.register("lanes"), needs.whole_block)
        f.emit(f"ld.param.b32 {scope.lanes},[lanes]")
    while f.budget > 0:
        control.statement(f, scope)
    if not needs.lanes and f.dice.one_in(3):
        f.emit(f"ld.param.b32 v,[depth]; setp.eq.u32 p,v,0; @p bra {end}; sub.u32 v,v,1")
        control.emit_call(f, scope, name, "v")
        memory.own_cells(f, scope)
    f.label(end)
    f.emit("xor.b32 t,trace,$b32; st.param.b32 [result],t; ret")
    return f".func {control.SIGNATURE.replace('NAME', name)} {{\n{f.text()}\n}}"


def start_kernel(f: Function) -> Scope:
    f.emit(f"mov.u32 u0,%ctaid.x; mov.u32 t,%tid.x; mad.lo.u32 t,u0,{f.threads},t")
    f.emit("ld.param.u32 v,[argument]; add.u32 u0,u0,v")
    f.emit("ld.param.u64 out,[outputs]; cvta.to.global.u64 out,out")
    f.emit(f"mad.wide.u32 own,t,{memory.RECORD_BYTES},out; add.u64 own,own,{memory.COUNTER_BYTES}")
    f.emit("ld.param.u64 w,[inputs]; cvta.to.global.u64 w,w; mad.wide.u32 w,t,8,w")
    skip = f.dice.between(FIRST_RANDOM_ROW, inputs.ROWS - BLOCKS * f.threads) * inputs.CELL_BYTES
    for register, type_ in (("r0", "b32"), ("l0", "b64")):
        f.emit(f"ld.global.{type_} {register},[w+{inputs.offset_of(type_, 0) + skip}]")
    f.emit(START)
    memory.fill(f, "local")
    memory.fill(f, "shared")
    f.emit(f"{cooperation.OWN_MAIL}; st.shared.b32 [x],trace; mov.u64 w,counters")
    f.emit(f"mad.wide.u32 w,thread,4,w; setp.lt.u32 p,thread,{memory.COUNTER_BYTES // 4}")
    f.emit("@p st.shared.b32 [w],0; bar.sync 0")
    if f.threads % 32 == 0:
        return Scope("-1", whole_block=True)
    lanes = f.register("lanes")
    f.emit(f"sub.u32 t,lane,thread; add.u32 t,t,{f.threads}; bmsk.clamp.b32 {lanes},0,t")
    return Scope(lanes, whole_block=True)


def kernel(f: Function, name: str) -> str:
    scope = start_kernel(f)
    while f.budget > 0:
        control.statement(f, scope)
    cooperation.read_counters(f, scope)
    for text in FLOAT_AS_WORD:
        f.emit(text)
        f.observe("t")
    f.emit(f"st.global.v4.b32 [own],{{trace,{','.join(VARIABLES['b32'][:3])}}}")
    f.emit("st.global.v2.b64 [own+16],{l0,l1}; ret")
    return f".entry {name}{KERNEL_PARAMETERS} {{\n{f.text()}\n}}"


@dataclass(frozen=True)
class Program(Case):
    launch: Launch

    PER_MODULE = 25

    @classmethod
    def of(cls, seed: int) -> Self:
        dice, name = Dice(f"program {seed}"), f"program_{seed}"
        threads, needs_sm_90 = dice.pick(BLOCK_SIZES), dice.one_in(5)
        callees: list[tuple[str, Scope]] = []
        texts = []
        for index in range(dice.pick([0, 0, 1, 2, 3])):
            needs = dice.pick([Scope(), Scope(), Scope(), Scope("lanes"), Scope("lanes", True)])
            f = Function(dice, threads, needs_sm_90, list(callees), budget=dice.between(2, 7))
            texts.append(device_function(f, f"{name}_{index}", needs))
            callees.append((f"{name}_{index}", needs))
        f = Function(dice, threads, needs_sm_90, callees, budget=dice.between(15, 40))
        texts.append(kernel(f, name))
        size = memory.COUNTER_BYTES + BLOCKS * threads * memory.RECORD_BYTES
        launch = Launch(name, BLOCKS, threads, dice.bits(32), size)
        return cls(name, "\n".join([*texts, f"// {launch}"]), needs_sm_90, launch)

    @classmethod
    def pack(cls, cases: Sequence[Self]) -> tuple[str, list[Launch]]:
        texts = [memory.declarations(max(BLOCK_SIZES)), *(case.source for case in cases)]
        return "\n".join(texts), [case.launch for case in cases]

    def rows(self, result: bytes) -> list[str]:
        def words(data: bytes) -> str:
            return " ".join(f"{word:08x}" for (word,) in struct.iter_unpack("<I", data))

        starts = range(memory.COUNTER_BYTES, len(result), memory.RECORD_BYTES)
        records = [result[start : start + memory.RECORD_BYTES] for start in starts]
        return [
            f"counters: {words(result[: memory.COUNTER_BYTES])}",
            *(f"{thread}: {words(record)}" for thread, record in enumerate(records)),
        ]
