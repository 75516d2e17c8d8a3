"""The text of one function as it grows, and the variables that its statements work on."""

import re
from dataclasses import dataclass, field

from .. import inputs
from ..dice import Dice

VARIABLES = {
    "b32": ["r0", "r1", "r2", "r3", "r4"],
    "b64": ["l0", "l1"],
    "f32": ["f0", "f1", "f2"],
    "f64": ["d0"],
    "pred": ["p0", "p1"],
}
UNIFORMS = {"b32": ["u0", "u1"], "b64": ["ul"], "pred": ["up"]}
REGISTERS = """.reg .b32 r<5>, f<3>, u<2>, trace, thread, lane, t, v;
.reg .b64 l<2>, d0, ul, w, x, out, own; .reg .b16 h, k; .reg .pred p<2>, up, p, q;"""
OPERAND = re.compile(r"([$=#])(\w+)")


@dataclass(frozen=True)
class Scope:
    """What is known of the threads that reach a statement, which decides what it may do.

    Collectives need to know which lanes come, and barriers that all do. A jump out of a scope would
    spoil that for the statements after it, so only a scope that knows nothing has `escapes`.
    """

    lanes: str | None = None  # A mask of the warp's lanes that come here, unless they exit first.
    whole_block: bool = False
    escapes: tuple[str, ...] = ()
    counters: tuple[str, ...] = ()  # Those of the loops around it.
    depth: int = 0


@dataclass
class Function:
    dice: Dice
    threads: int
    needs_sm_90: bool
    callees: list[tuple[str, Scope]]  # Each with what it needs to know of its caller.
    budget: int
    lines: list[str] = field(default_factory=list)
    declarations: list[str] = field(default_factory=list)
    names: int = 0

    def fresh(self, stem: str) -> str:
        self.names += 1
        return f"{stem}_{self.names}"

    def register(self, stem: str, type_: str = "b32") -> str:
        name = self.fresh(stem)
        self.declarations.append(f".reg .{type_} {name};")
        return name

    def emit(self, text: str, scope: Scope | None = None, uniform: bool = False) -> None:
        """Adds statements, with a choice made for each operand.

        `=type` is a variable to write, `$type` one to read, and `#type` may also be a literal.
        With `uniform`, all are the same throughout the block.
        """

        def choose(match: re.Match[str]) -> str:
            sigil, type_ = match.groups()
            kind = inputs.kind_name(type_)
            if sigil == "#" and self.dice.one_in(3):
                return inputs.literal(type_, inputs.kind_of(type_).random(self.dice))
            if uniform or (sigil != "=" and kind in UNIFORMS and self.dice.one_in(6)):
                counters = scope.counters if scope and kind == "b32" and sigil != "=" else ()
                return self.dice.pick([*UNIFORMS[kind], *counters])
            return self.dice.pick(VARIABLES[kind])

        self.lines.append(OPERAND.sub(choose, text) + ";")

    def label(self, name: str) -> None:
        self.lines.append(f"{name}:")

    def observe(self, value: str = "$b32") -> None:
        """Makes the thread's result depend on a word, and on its having come this way."""
        self.emit(f"mad.lo.u32 trace,trace,{self.dice.bits(31) * 2 + 1},{value}")

    def keep(self, value: str) -> None:
        """Observes a word, and lets later statements depend on it."""
        self.observe(value)
        self.emit(f"shf.l.wrap.b32 trace,trace,trace,13; xor.b32 =b32,trace,{value}")

    def text(self) -> str:
        return "\n".join([REGISTERS, *self.declarations, *self.lines])
