"""A shorthand for writing many instructions at once."""

import itertools
import re

CHOICE = re.compile(r"\(([^()]*\|[^()]*)\)")

SIGNED = "s16 s32 s64"
INTEGERS = "u16 s16 u32 s32 u64 s64"
WORDS = "u32 s32"
BITS = "b16 b32 b64"
HALVES = "f16 f16x2"
BFLOATS = "bf16 bf16x2"
ROUNDED = "(.rn|.rz|.rm|.rp)"
INTEGRAL = "(.rni|.rzi|.rmi|.rpi)"
ORDERED = "(.eq|.ne|.lt|.le|.gt|.ge)"
ANY_ORDER = "(.eq|.ne|.lt|.le|.gt|.ge|.equ|.neu|.ltu|.leu|.gtu|.geu|.num|.nan)"


def each(pattern: str, **words: str) -> list[str]:
    """Every text that comes of choosing from each `(a|b)`, and a word for each capital name.

    each("neg(|.ftz).T", T="f16 f32") has neg.f16, neg.ftz.f16, neg.f32 and neg.ftz.f32.
    """
    texts = [pattern]
    for name, choices in words.items():
        texts = [re.sub(rf"\b{name}\b", word, text) for text in texts for word in choices.split()]
    expanded: list[str] = []
    for text in texts:
        parts = [part.split("|") if n % 2 else [part] for n, part in enumerate(CHOICE.split(text))]
        expanded += map("".join, itertools.product(*parts))
    return expanded


def same_type(opcode: str, types: str, operands: int) -> list[str]:
    """Instructions whose result and operands all have the instruction's type."""
    return each(f"{opcode}.T =T{',$T' * operands}", T=types)
