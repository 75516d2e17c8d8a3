"""Shows CUDA's narrow floats and byte vectors as numbers.

gdb's own _Float16 will not do for __half: its arithmetic loses the sign of a result.
"""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal

import gdb


@dataclass(frozen=True)
class FloatFormat:
    exponent_bits: int
    fraction_bits: int
    # What the largest exponent holds: as in IEEE 754, one NaN at the very top, or only numbers.
    top: Literal["ieee", "nan", "numbers"]
    stored_bits: int
    signed: bool = True

    def decode(self, bits: int) -> float:
        fraction_mask = (1 << self.fraction_bits) - 1
        exponent_mask = (1 << self.exponent_bits) - 1
        fraction = bits & fraction_mask
        exponent = bits >> self.fraction_bits & exponent_mask
        negative = self.signed and bits >> (self.fraction_bits + self.exponent_bits) & 1
        sign = -1.0 if negative else 1.0

        if exponent == exponent_mask and self.top == "ieee":
            return math.nan if fraction else sign * math.inf
        if exponent == exponent_mask and self.top == "nan" and fraction == fraction_mask:
            return math.nan
        # A format with no fraction has no zero or subnormal numbers either.
        if exponent == 0 and self.fraction_bits:
            exponent = 1
        else:
            fraction |= 1 << self.fraction_bits
        return sign * math.ldexp(fraction, exponent - exponent_mask // 2 - self.fraction_bits)

    def text(self, bits: int) -> str:
        # Enough digits to tell any two values apart.
        return f"{self.decode(bits):.{4 if self is BFLOAT16 else 5}g}"


HALF = FloatFormat(5, 10, "ieee", 16)
BFLOAT16 = FloatFormat(8, 7, "ieee", 16)
NARROW = {
    ("fp8", "e4m3"): FloatFormat(4, 3, "nan", 8),
    ("fp8", "e5m2"): FloatFormat(5, 2, "ieee", 8),
    ("fp8", "e8m0"): FloatFormat(8, 0, "nan", 8, signed=False),
    ("fp6", "e2m3"): FloatFormat(2, 3, "numbers", 8),
    ("fp6", "e3m2"): FloatFormat(3, 2, "numbers", 8),
    ("fp4", "e2m1"): FloatFormat(2, 1, "numbers", 4),
}

# The format of each type's elements, and how many it has.
FLOAT_TYPES = {
    "__half": (HALF, 1),
    "__half_raw": (HALF, 1),
    "__half2_raw": (HALF, 2),
    "__nv_bfloat16": (BFLOAT16, 1),
    "__nv_bfloat16_raw": (BFLOAT16, 1),
    "__nv_bfloat162_raw": (BFLOAT16, 2),
} | {
    f"__nv_{width}{suffix}_{name}": (element, count)
    for (width, name), element in NARROW.items()
    for suffix, count in (("", 1), ("x2", 2), ("x4", 4))
}
BYTE_VECTORS = {f"{sign}char{count}" for sign in ("", "u") for count in range(1, 5)}


def dereferenced(value: gdb.Value) -> gdb.Value:
    is_reference = value.type.strip_typedefs().code in (gdb.TYPE_CODE_REF, gdb.TYPE_CODE_RVALUE_REF)
    return value.referenced_value() if is_reference else value


def bits_of(value: gdb.Value) -> int:
    """The bits of a class whose members are all unsigned integers."""
    fields = value.type.strip_typedefs().fields()
    return sum(int(value[field]) << field.bitpos for field in fields if hasattr(field, "bitpos"))


class FloatPrinter:
    def __init__(self, value: gdb.Value, element: FloatFormat, count: int) -> None:
        self._value, self._element, self._count = value, element, count

    def to_string(self) -> str:
        bits, element = bits_of(self._value), self._element
        texts = [element.text(bits >> index * element.stored_bits) for index in range(self._count)]
        if self._count == 1:
            return texts[0]
        members = (f"{axis} = {text}" for axis, text in zip("xyzw", texts, strict=False))
        return "{" + ", ".join(members) + "}"


class ByteVectorPrinter:
    def __init__(self, value: gdb.Value) -> None:
        self._value = value

    def children(self) -> Iterator[tuple[str, int]]:
        for axis in "xyzw"[: self._value.type.sizeof]:
            yield axis, int(self._value[axis])


def find_printer(value: gdb.Value) -> FloatPrinter | ByteVectorPrinter | None:
    name = value.type.strip_typedefs().tag
    if name in FLOAT_TYPES:
        return FloatPrinter(value, *FLOAT_TYPES[name])
    return ByteVectorPrinter(value) if name in BYTE_VECTORS else None


class ToFloat(gdb.Function):  # type: ignore[misc]
    """Convert a __half, bfloat16, fp8, fp6 or fp4 value to a float.
    Usage: $float(VALUE)"""

    def __init__(self) -> None:
        super().__init__("float")

    def invoke(self, value: gdb.Value) -> gdb.Value:
        value = dereferenced(value)
        element, count = FLOAT_TYPES.get(value.type.strip_typedefs().tag, (None, 0))
        if element is None or count != 1:
            raise gdb.GdbError(f"$float takes one narrow float, not {value.type}.")
        return gdb.Value(element.decode(bits_of(value))).cast(gdb.lookup_type("float"))


def register_printers() -> None:
    ToFloat()
    gdb.pretty_printers.append(find_printer)
