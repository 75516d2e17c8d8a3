"""Machine code computes what an H100 printed for the same programs.

A default build carries PTX, which ptxas turns into machine code for the device that is asked for.
So one build serves every architecture.
"""

from pathlib import Path

import pytest

RECORDED = Path(__file__).parent.parent / "conformance"
ARCHS = ["sm_75", "sm_80", "sm_86", "sm_89", "sm_90", "sm_100", "sm_120"]

# Every program runs for sm_90, and those whose code differs most for each kind of device too.
PORTABLE = ["atomics", "control_flow", "int_edges", "memory_spaces", "printf_malloc_assert"]
RUNS = [
    *((path.stem, "sm_90", []) for path in sorted(RECORDED.glob("*.cu"))),
    *((name, arch, []) for name in PORTABLE for arch in ["sm_75", "sm_86", "sm_120"]),
    *((name, "sm_100", []) for name in ["float_rounding", "warp_collectives"]),
    *((name, arch, ["-G"]) for name in ["control_flow", "memory_spaces"] for arch in ARCHS[::4]),
    ("control_flow", "sm_75", ["-rdc=true"]),
]


@pytest.mark.parametrize(("name", "arch", "flags"), RUNS, ids=str)
def test_matches_hardware(nvcc, margay, name, arch, flags):
    result = margay.run(nvcc(RECORDED / f"{name}.cu", *flags), "--isa=sass", f"--arch={arch}")
    recording = (RECORDED / f"{name}.expected").read_text()
    assert result.stdout.splitlines() == recording.splitlines(), result.stderr
    assert result.report["stats"]["ptx_launches"] == 0


@pytest.mark.parametrize(
    ("arch", "flags"),
    [*((arch, []) for arch in ARCHS), ("sm_75", ["-rdc=true"]), ("sm_90", ["-G"])],
    ids=str,
)
def test_lanes_meet_where_the_compiler_expects(nvcc, margay, arch, flags):
    result = margay.run(nvcc("convergence.cu", *flags), "--isa=sass", f"--arch={arch}")
    cases = ["long detour", "rereading", "two shuffles", "two calls", "relay", "many cases"]
    assert result.stdout.splitlines() == [f"{case}: 0 wrong" for case in cases], result.stderr
