"""Recovers the multi-function unit's tables from a GPU's answers.

usage: fit_mufu.py PROBE > src/numerics/mufu_tables.h

Every output bounds the sum that was truncated to make it. Least squares over a segment lands next
to its two integer coefficients, and the bounds then leave a narrow window for its constant.
src/numerics/interpolator.h gives the form of the sum; here it is counted in units of 2^-41.
"""

# Only this tool needs NumPy, so the project's set-up does not install it.
# mypy: disable-error-code="import-not-found"

import itertools
import subprocess
import sys
from collections.abc import Iterator
from dataclasses import dataclass
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

Integers: TypeAlias = NDArray[np.int64]

SUM_BITS = 41
OFFSET_BITS = 17
CONSTANT_STEP = 1 << 15
TANH_EXPONENTS = range(-8, 3)


@dataclass
class Segment:
    lowest: int  # The constant, with the table's bias, lies in lowest..highest.
    highest: int
    slope: int
    curve: int


def truncated_square(offsets: Integers) -> Integers:
    high, low = offsets >> 10, offsets % 1024
    square = 2 * high * high
    for bit in range(7):
        square += (high >> bit & 1) * (low >> (8 - bit))
    return square


def measure(instruction: str, exponent: int) -> Integers:
    """The magnitudes, as bits, of the results for all of [2^exponent, 2^(exponent + 1))."""
    inputs = np.arange(1 << 23, dtype=np.int64) + ((127 + exponent) << 23)
    command = [sys.argv[1], "run", instruction]
    reply = subprocess.run(command, input=inputs.tobytes(), stdout=subprocess.PIPE, check=True)
    return np.frombuffer(reply.stdout, np.int64) & 0x7FFFFFFF


def bounds(results: Integers, scale: int, grain: int) -> tuple[Integers, Integers]:
    """The least and greatest sums that truncate to each result / 2^scale."""

    def as_sum(bits: Integers) -> Integers:
        values = bits.astype(np.uint32).view(np.float32).astype(np.float64)
        return np.ldexp(values, SUM_BITS - scale).astype(np.int64)

    low = as_sum(results)
    return low, np.maximum(as_sum(results + 1), low + grain) - 1


def fit_segment(offsets: Integers, low: Integers, high: Integers) -> Segment:
    squares = 4 * truncated_square(offsets)
    weights = 1 / np.maximum(high - low, 256)
    basis = np.stack([np.full_like(offsets, 1 << OFFSET_BITS), offsets, squares], axis=1)
    _, slope, curve = np.linalg.lstsq(basis * weights[:, None], (low + high) / 2 * weights)[0]
    for nudges in itertools.product((0, -1, 1, -2, 2), repeat=2):
        segment = Segment(0, 0, round(slope) + nudges[0], round(curve) + nudges[1])
        rest = segment.slope * offsets + segment.curve * squares
        segment.lowest, segment.highest = int((low - rest).max()), int((high - rest).min())
        if segment.lowest <= segment.highest:
            return segment
    sys.exit(f"no quadratic near slope {slope:.2f} and curve {curve:.2f} gives these results")


def fit(
    results: Integers, count: int, scale: int = 0, grain: int = 1, skip: int = 0
) -> Iterator[Segment]:
    """Splits results into `count` segments. The first `skip` results do not come from the table."""
    offsets = np.arange(0, 1 << OFFSET_BITS, (count << OFFSET_BITS) // len(results))
    for index, part in enumerate(results.reshape(count, -1)):
        start = skip if index == 0 else 0
        yield fit_segment(offsets[start:], *bounds(part[start:], scale, grain))


def print_table(name: str, comment: str, segments: list[Segment]) -> None:
    """Splits the constants into one bias and a multiple of CONSTANT_STEP each."""
    lowest = np.array([segment.lowest for segment in segments])
    highest = np.array([segment.highest for segment in segments])
    for bias in range(CONSTANT_STEP):
        constants = (highest - bias) // CONSTANT_STEP
        if (constants * CONSTANT_STEP + bias >= lowest).all():
            break
    else:
        sys.exit(f"the segments of {name} have no bias in common")
    rows = [f"{{{c}, {s.slope}, {s.curve}}}," for c, s in zip(constants, segments, strict=True)]
    print(f"\n// {comment}\ninline constexpr Table<{len(rows)}> {name}{{{bias}, {{{{")
    for start in range(0, len(rows), 3):
        print("    " + " ".join(row.ljust(29) for row in rows[start : start + 3]).rstrip())
    print("}}};")


def print_tanh() -> None:
    segments: list[Segment] = []
    binades = []
    for exponent in TANH_EXPONENTS:
        results = measure("tanh.approx.f32", exponent)
        stride = int(np.gcd.reduce(np.flatnonzero(np.diff(results)) + 1))
        binades.append(f"{{{len(segments)}, {stride.bit_length() - 1}}}")
        read = results[::stride]
        segments += fit(read, len(read) >> OFFSET_BITS, scale=min(exponent + 1, 0))
    print_table("kTanh", "tanh(x) over [2^-8, 8); below 1/2, over the next power of two.", segments)
    print(f"\ninline constexpr std::array<Binade, {len(binades)}> kTanhBinades{{{{")
    print(f"    {', '.join(binades[:6])},\n    {', '.join(binades[6:])},\n}}}};")


def main() -> None:
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    print("#pragma once\n\n// Written by tools/hardware/fit_mufu.py from an H100's answers.\n")
    print('#include "numerics/interpolator.h"\n\nnamespace margay::numerics::mufu::detail {')
    print("// clang-format off")
    print_table("kRcp", "1 / x over [1, 2).", [*fit(measure("rcp.approx.ftz.f32", 0), 128)])
    for name, comment, opcode in (("kRsq", "1 / sqrt(x)", "rsqrt"), ("kSqrt", "sqrt(x)", "sqrt")):
        results = np.concatenate([measure(f"{opcode}.approx.ftz.f32", e) for e in (0, 1)])
        print_table(name, f"{comment} over [1, 2), then [2, 4).", [*fit(results, 128, skip=1)])
    print_table("kEx2", "2^x over [0, 1).", [*fit(measure("ex2.approx.ftz.f32", 0), 64, scale=1)])
    logarithms = measure("lg2.approx.ftz.f32", 0)
    print_table("kLg2", "log2(x) over [1, 2).", [*fit(logarithms, 64, grain=32, skip=1)])
    print_table("kSin", "The sine over a quarter turn.", [*fit(measure("MUFU.COS", -2), 64)])
    print_tanh()
    print("\n// clang-format on\n}  // namespace margay::numerics::mufu::detail")


if __name__ == "__main__":
    main()
