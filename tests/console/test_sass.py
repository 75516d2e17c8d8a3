"""The same console on machine code."""

import re

import pytest

SASS = ["--isa=sass"]


@pytest.fixture(scope="module")
def optimised(nvcc):
    return nvcc("inlined.cu")


def test_steps_and_shows_machine_registers(debug, sequence):
    listing = debug(sequence, "p a 0 1000", options=SASS)[0]
    pc, register = re.search(r"\((\d+)\) - S2R (R\d+), SR_TID.X", listing).groups()
    session = debug(sequence, f"b {pc}", "c", "s", f"p r 27 {register} 1", options=SASS)
    assert "SR_TID.X" in session[2]
    assert session[3].splitlines()[1].split() == [register, "1b", "1c", "1d", "1e", "1f"]
    assert session.numbers("result") == [2 * i for i in range(32)]


def test_a_register_pair_is_an_address(debug, sequence):
    listing = debug(sequence, "p a 0 1000", options=SASS)[0]
    pc, pair, value = re.search(r"\((\d+)\) - STG?\.E \S*\[(R\d+)\.64\], (R\d+)", listing).groups()
    commands = [f"b {pc}", "c", "lane 9", f"p m {pair}.u64 s32", f"set reg {value} 77"]
    session = debug(sequence, *commands, options=SASS)
    assert session[3].split()[-1] == "9"
    assert session.numbers("result")[8:11] == [16, 77, 20]


def test_a_uniform_register_is_set_for_the_whole_warp(debug, optimised):
    session = debug(optimised, "set reg UR4 5", "p mask UR4", "kill", options=SASS, errors=True)
    assert "[32 bits set]" in session[1]


def test_lines_calls_and_shared_memory(debug, spaces, line, mirrored):
    commands = [f"b {line('base case')} if threadIdx.x == 1", "c", "bt", "d", "p shared s32[2]"]
    session = debug(spaces, *commands, options=SASS)
    assert re.search(rf"frame 0: .*triangle.*\nframe 1: .*mirror.*{line('call')}", session[2])
    assert [row.split()[-1] for row in session[4].splitlines()] == ["1000", "1001"]
    assert session.numbers("results") == mirrored


def test_inlined_calls(debug, optimised):
    session = debug(optimised, "b scaled if threadIdx.x == 3", "c", "c", "c", options=SASS)
    assert session.stops("Breakpoint 1") == [(0, 3)] * 2


def test_a_failed_assertion_shows_the_line_that_called_the_driver(debug, nvcc):
    program = nvcc("../faults/programs/kernels.cu")
    session = debug(program, "c", "p loc", options=SASS, args=["assert"], errors=True)
    for reply in session.replies[:2]:
        assert re.search(r"Called from insist.*\n\d+ +assert\(threadIdx.x < limit", reply)
