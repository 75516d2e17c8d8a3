"""Faults in machine code are exact, and what is not modelled stops by name."""

import re
from pathlib import Path

import pytest

SOURCE = (Path(__file__).parent / "modes.cu").read_text().splitlines()
BUILDS = [["-arch=sm_75"], ["-arch=sm_90"], ["-arch=sm_90", "-G"], ["-arch=sm_75", "-rdc=true"]]


def line_of(remark):
    return next(number for number, line in enumerate(SOURCE, 1) if line.endswith(f"// {remark}"))


def only_finding(nvcc, margay, flags, mode):
    result = margay.run(nvcc("modes.cu", *flags), "--isa=sass", "--check=memory", args=[mode])
    (finding,) = result.findings
    return finding["kind"], [place["line"] for place in finding["locations"]]


@pytest.mark.parametrize("flags", BUILDS, ids=" ".join)
def test_backtrace_through_inlined_and_real_calls(nvcc, margay, flags):
    kind, lines = only_finding(nvcc, margay, flags, "overrun")
    assert kind == "out-of-bounds"
    # With -G, the line table does not say where code was inlined.
    calls = ["real call"] if "-G" in flags else ["inlined call", "real call"]
    assert lines[: 1 + len(calls)] == [line_of(remark) for remark in ["stray store", *calls]]


@pytest.mark.parametrize("flags", BUILDS, ids=" ".join)
def test_stack_overflow(nvcc, margay, flags):
    assert only_finding(nvcc, margay, flags, "recurse")[0] == "stack-overflow"


@pytest.mark.parametrize("flags", BUILDS, ids=" ".join)
def test_assertion(nvcc, margay, flags):
    kind, lines = only_finding(nvcc, margay, flags, "doubt")
    assert (kind, lines[0]) == ("assert", line_of("failed assertion"))


@pytest.mark.parametrize(
    ("mode", "named"),
    [("sample", "the instruction TLD"), ("environment", r"constant c\[0x0\]\[0x64\]")],
)
def test_what_is_not_modelled_stops_by_name(nvcc, margay, mode, named):
    result = margay.run(nvcc("modes.cu", "-arch=sm_90"), "--isa=sass", args=[mode])
    assert result.returncode == 125
    assert f"{mode}(int*" in result.stderr
    assert re.search(named + " at offset 0x[0-9a-f]+0", result.stderr)


def test_a_driver_value_read_through_a_register_is_not_taken_for_a_parameter(nvcc, margay):
    program = nvcc("../conformance/calls_and_frames.cu", "-G")
    result = margay.run(program, "--isa=sass", "--arch=sm_80")
    assert (result.returncode, result.findings) == (125, [])
    assert "__isGridConstant outside an optimised kernel" in result.stderr
