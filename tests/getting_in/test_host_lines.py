"""A report names the user's own host line, not nvcc's stubs or the toolkit's wrappers."""

import re
from pathlib import Path

import pytest

SOURCE = Path(__file__).parent / "launch_sites.cu"


def place_of(marker):
    lines = SOURCE.read_text().splitlines()
    number = next(n for n, line in enumerate(lines, 1) if line.endswith(f"// {marker}"))
    return f"{SOURCE.name}:{number}"


def first_place_after(heading, text):
    return re.search(rf"(?is){heading}.*?([\w.]+:\d+)", text)[1]


@pytest.mark.parametrize("optimisation", ["-O0", "-O2"])
@pytest.mark.parametrize("way", ["plain", "template", "unmangled", "call", "inlined"])
def test_launch_and_allocation_lines_come_first(margay, nvcc, way, optimisation):
    result = margay.run(nvcc(SOURCE, "-g", "-lineinfo", optimisation), args=[way])
    assert first_place_after("in launch", result.stderr) == place_of(f"launch: {way}")
    assert first_place_after("allocated", result.stderr) == place_of("allocation")
