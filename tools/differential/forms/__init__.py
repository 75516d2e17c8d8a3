"""The instruction tests: every form of every PTX instruction that margay models."""

import functools

from . import arithmetic, comparison, control, conversion, folded, memory, video
from .form import Form

FAMILIES = [
    arithmetic.integer,
    arithmetic.carries,
    arithmetic.bit,
    arithmetic.floating,
    arithmetic.approximate,
    comparison.comparison,
    conversion.conversion,
    video.video,
    memory.moves,
    memory.transfers,
    memory.hints,
    memory.atomics,
    memory.wide_atomics,
    control.control,
    control.collectives,
    control.barriers,
    folded.immediates,
    folded.signs,
    folded.pairs,
]


@functools.cache
def all_forms(machine_code: bool = True) -> list[Form]:
    texts = [text for family in FAMILIES for text in family()]
    texts += video.video_in_machine_code() if machine_code else []
    return [Form.of(text) for text in dict.fromkeys(texts)]
