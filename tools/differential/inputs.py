"""The one table from which every test reads its operands.

A kind of value has a column for each operand position. In the first 1,024 rows, any two of the
first three positions meet in every pair of edge values. The other rows are seeded and random.
"""

import functools
import struct
from collections.abc import Callable, Sequence
from dataclasses import dataclass

from .dice import Dice

ROWS = 2048
CELL_BYTES = 8
COLUMN_BYTES = ROWS * CELL_BYTES
POSITIONS = 4
MOST_EDGES = 32


@dataclass(frozen=True)
class Kind:
    bits: int
    edges: tuple[int, ...]
    random: Callable[[Dice], int]


def integers(bits: int) -> Kind:
    limits = [1 << n for n in (7, 8, 15, 16, 23, 24, 31, 32, 53, 63) if n < bits]
    edges = [0, 1, 2, 3, -1, -2]
    edges += [value for limit in reversed(limits) for value in (limit, limit - 1)]
    edges += [value for limit in reversed(limits) for value in (-limit - 1, -limit, limit + 1)]
    mask = (1 << bits) - 1

    def random(dice: Dice) -> int:
        magnitude = dice.bits(dice.pick([bits, dice.between(1, bits)]))
        return magnitude ^ dice.pick([0, mask])

    return Kind(bits, tuple(dict.fromkeys(edge & mask for edge in edges))[:MOST_EDGES], random)


def floats(exponent_bits: int, fraction_bits: int, more_nans: bool = True) -> Kind:
    bits = 1 + exponent_bits + fraction_bits
    top = (1 << exponent_bits) - 1
    bias, sign, half = top // 2, 1 << bits - 1, 1 << fraction_bits - 1

    def power(exponent: int) -> int:
        return max(0, min(top, bias + exponent)) << fraction_bits

    infinity, smallest_normal = top << fraction_bits, 2 * half
    either_sign = [0, 1, smallest_normal, power(-1), power(0), power(0) + half, power(31)]
    either_sign += [infinity - 1, infinity]
    edges = [*either_sign, *(sign | edge for edge in either_sign)]
    edges += [smallest_normal - 1, power(0) - 1, power(0) + 1, power(1) + half // 2, power(8) - 1]
    edges += [power(16) - 1, power(32), power(63), power(-25), power(-126) - 1, power(127)]
    edges += [sign | infinity | 5, *([infinity | half | 3] if more_nans else [])]

    def random(dice: Dice) -> int:
        spread = dice.pick([2, 10, 30, 160, bias])
        exponent = max(0, min(top - 1, bias + dice.between(-spread, spread)))
        zeros = dice.pick([0, dice.below(fraction_bits)])  # Short fractions make ties.
        fraction = dice.bits(fraction_bits) >> zeros << zeros
        return dice.pick([0, sign]) | exponent << fraction_bits | fraction

    return Kind(bits, tuple(dict.fromkeys(edge % (1 << bits) for edge in edges)), random)


def pairs(kind: Kind) -> Kind:
    highs = kind.edges[7:] + kind.edges[:7]
    edges = tuple(high << 16 | low for high, low in zip(highs, kind.edges, strict=True))
    return Kind(32, edges, lambda dice: kind.random(dice) << 16 | kind.random(dice))


def small(limit: int, edges: Sequence[int]) -> Kind:
    return Kind(32, tuple(edges), lambda dice: dice.below(limit))


DISTANCES = [0, 1, 7, 8, 15, 16, 17, 24, 31, 32, 33, 63, 64, 65, 127, 128, 255]
KINDS = {
    "b16": integers(16),
    "b32": integers(32),
    "b64": integers(64),
    "b16x2": pairs(integers(16)),
    "f16": floats(5, 10),
    "f16x2": pairs(floats(5, 10)),
    "bf16": floats(8, 7),
    "bf16x2": pairs(floats(8, 7)),
    "f32": floats(8, 23),
    # Of two different NaNs, a double operation keeps the one that ptxas happens to put second.
    "f64": floats(11, 52, more_nans=False),
    "pred": small(2, [0, 1]),
    "lane": small(32, range(32)),
    "byte": small(70, DISTANCES),
    "count": small(70, [*DISTANCES, 256, 257, 65536, 65537, 1 << 31, (1 << 32) - 1]),
}
ALIASES = {"b8": "b16", "e4m3x2": "b16", "e5m2x2": "b16", "tf32": "f32"}


def kind_name(type_: str) -> str:
    """The kind of value that a PTX type takes."""
    name = "b" + type_[1:] if type_[0] in "us" else type_
    return ALIASES.get(name, name)


def kind_of(type_: str) -> Kind:
    return KINDS[kind_name(type_)]


def literal(type_: str, bits: int) -> str:
    return {"f32": f"0f{bits:08x}", "f64": f"0d{bits:016x}"}.get(type_, hex(bits))


def offset_of(type_: str, position: int) -> int:
    return (list(KINDS).index(kind_name(type_)) * POSITIONS + position % POSITIONS) * COLUMN_BYTES


def column(name: str, position: int) -> list[int]:
    kind, dice = KINDS[name], Dice(f"{name} {position}")
    square = [divmod(row, MOST_EDGES) for row in range(MOST_EDGES**2)]
    indices = [(x, y, x + y, x + 3 * y)[position] % MOST_EDGES for y, x in square]
    values = [kind.edges[index % len(kind.edges)] for index in indices]
    while len(values) < ROWS:
        values.append(dice.pick(kind.edges) if dice.one_in(8) else kind.random(dice))
    return values


@functools.cache
def table() -> bytes:
    columns = [column(name, position) for name in KINDS for position in range(POSITIONS)]
    return b"".join(struct.pack(f"<{ROWS}Q", *values) for values in columns)


def cells(data: bytes, offset: int) -> tuple[int, ...]:
    return struct.unpack_from(f"<{ROWS}Q", data, offset)
