"""Programs print what they printed on hardware. README.md says how they were recorded."""

from pathlib import Path

import pytest

HERE = Path(__file__).parent
PROGRAMS = sorted(path.stem for path in HERE.glob("*.cu"))
FLAGS = {"default": [], "debug": ["-G"], "fast": ["--use_fast_math"]}

# The ones whose code changes most with -G. Compiling takes longer than running.
ALSO_DEBUG = ["calls_and_frames", "contraction", "control_flow", "groups", "memory_spaces"]
BUILDS = [
    *((name, "default") for name in PROGRAMS),
    *((name, "debug") for name in ALSO_DEBUG),
    ("contraction", "fast"),
]


def recording(name, build):
    own = HERE / f"{name}.{build}.expected"
    return (own if own.exists() else HERE / f"{name}.expected").read_text()


@pytest.mark.parametrize(("name", "build"), BUILDS)
def test_ptx_matches_hardware(nvcc, margay, name, build):
    result = margay.run(nvcc(f"{name}.cu", *FLAGS[build]), "--isa=ptx")
    assert result.stdout.splitlines() == recording(name, build).splitlines(), result.stderr
    ends_in_a_fault = name == "printf_malloc_assert"
    assert result.returncode == (3 if ends_in_a_fault else 0), result.stderr
