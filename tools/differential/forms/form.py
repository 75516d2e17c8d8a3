"""A form is a few PTX statements that each of 2,048 threads runs on its own row of the inputs.

In its text, each `$type` is a new input and each `=type` a new result:

    mad.wide.u32 =u64,$u32,$u32,$u64

It may also use the registers and variables that are declared below.
"""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

from .. import inputs
from ..case import KERNEL_PARAMETERS, Case, Launch

THREADS = 128
PER_KERNEL = 50
OPERAND = re.compile(r"([$=])(\w+)")
NEWER_THAN_SM_75 = re.compile(
    r"bf16|tf32|e\dm\d|[us]16x2|relu|NaN|xorsign|satfinite|b128|redux|elect|griddep|cluster|::"
    r"|\.async|(min|max)\S*f16|(atom|red)\S*\.v\d|cvt\S*f16x2"
)

DECLARATIONS = f"""
.global .align 16 .b8 global_cells[{16 * inputs.ROWS}];
.shared .align 16 .b8 shared_cells[{16 * THREADS}];
.const .align 16 .b8 constants[512] = {{{",".join(str(n * n * 7 % 251) for n in range(512))}}};
.func (.param .b32 result) triple(.param .b32 x) {{
  .reg .b32 t; ld.param.b32 t,[x]; mul.lo.u32 t,t,3; st.param.b32 [result],t; ret.uni;
}}
.func (.param .b32 result) invert(.param .b32 x) {{
  .reg .b32 t; ld.param.b32 t,[x]; not.b32 t,t; st.param.b32 [result],t; ret;
}}
"""

# Each in_SPACE points to 16 bytes of the thread's own. `in_either` is a generic address that is
# global in some lanes and shared in others, and `in_any` is local in some too.
PROLOGUE = """
  .local .align 16 .b8 local_cells[32];
  .reg .b16 h<8>; .reg .b32 t, u, thread, row, lane; .reg .b64 w, x; .reg .pred p, q;
  .reg .b64 in, out, in_global, in_shared, in_local, in_const, in_either, in_any;
  mov.u32 thread,%tid.x; mov.u32 t,%ctaid.x; mov.u32 u,%ntid.x; mad.lo.u32 row,t,u,thread;
  and.b32 lane,thread,31;
  ld.param.u64 in,[inputs]; cvta.to.global.u64 in,in; mad.wide.u32 in,row,8,in;
  ld.param.u64 out,[outputs]; cvta.to.global.u64 out,out; mad.wide.u32 out,row,8,out;
  mov.u64 w,global_cells; mad.wide.u32 in_global,row,16,w;
  mov.u64 w,shared_cells; mad.wide.u32 in_shared,thread,16,w;
  mov.u64 w,constants; mad.wide.u32 in_const,lane,16,w;
  mov.u64 w,local_cells; and.b32 t,lane,1; mad.wide.u32 in_local,t,16,w;
  cvta.global.u64 w,in_global; cvta.shared.u64 x,in_shared;
  setp.lt.u32 p,lane,13; selp.b64 in_either,w,x,p;
  cvta.local.u64 w,in_local; setp.gt.u32 p,lane,24; selp.b64 in_any,w,in_either,p;
  ld.param.u32 t,[argument];
"""


def types_of(text: str, sigil: str) -> list[str]:
    return [type_ for found, type_ in OPERAND.findall(text) if found == sigil]


def load(register: str, type_: str, position: int) -> str:
    address = f"[in+{inputs.offset_of(type_, position)}]"
    if type_ == "pred":
        return f"ld.global.b32 t,{address}; setp.ne.b32 {register},t,0;"
    return f"ld.global.b{inputs.kind_of(type_).bits} {register},{address};"


def store(register: str, type_: str, position: int) -> str:
    address = f"[out+{position * inputs.COLUMN_BYTES}]"
    if type_ == "pred":
        return f"selp.b32 t,1,0,{register}; st.global.b32 {address},t;"
    return f"st.global.b{inputs.kind_of(type_).bits} {address},{register};"


def source_of(text: str) -> str:
    declarations: list[str] = []
    loads: list[str] = []
    stores: list[str] = []

    def name_operand(match: re.Match[str]) -> str:
        sigil, type_ = match.groups()
        prefix, moves, move = ("a", loads, load) if sigil == "$" else ("d", stores, store)
        register = f"{prefix}{len(moves)}"
        width = "pred" if type_ == "pred" else f"b{inputs.kind_of(type_).bits}"
        declarations.append(f".reg .{width} {register};")
        moves.append(move(register, type_, len(moves)))
        return register

    statements = OPERAND.sub(name_operand, text) + ";"
    return "\n".join([" ".join(declarations), *loads, statements, *stores, "ret;"])


@dataclass(frozen=True)
class Form(Case):
    PER_MODULE = 20 * PER_KERNEL

    @classmethod
    def of(cls, text: str) -> Self:
        return cls(text, source_of(text), bool(NEWER_THAN_SM_75.search(text)))

    @classmethod
    def pack(cls, cases: Sequence[Self]) -> tuple[str, list[Launch]]:
        lines, launches = [DECLARATIONS], []
        for first in range(0, len(cases), PER_KERNEL):
            kernel, forms = f"forms_{first}", cases[first : first + PER_KERNEL]
            labels = ",".join(f"form_{index}" for index in range(len(forms)))
            lines += [f".entry {kernel}{KERNEL_PARAMETERS} {{{PROLOGUE}"]
            lines += [f"forms: .branchtargets {labels};", "brx.idx.uni t,forms;"]
            for index, form in enumerate(forms):
                lines.append(f"form_{index}: {{\n{form.source}\n}}")
                size = len(types_of(form.name, "=")) * inputs.COLUMN_BYTES
                launches.append(Launch(kernel, inputs.ROWS // THREADS, THREADS, index, size))
            lines.append("}")
        return "\n".join(lines), launches

    def rows(self, result: bytes) -> list[str]:
        operands = enumerate(types_of(self.name, "$"))
        given = [inputs.cells(inputs.table(), inputs.offset_of(t, at)) for at, t in operands]
        got = [inputs.cells(result, at) for at in range(0, len(result), inputs.COLUMN_BYTES)]

        def cells(columns: list[tuple[int, ...]], row: int) -> str:
            return " ".join(f"{column[row]:x}" for column in columns)

        return [f"{row}: {cells(given, row)} -> {cells(got, row)}" for row in range(inputs.ROWS)]
