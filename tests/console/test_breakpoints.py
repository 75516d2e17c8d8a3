"""Breakpoints: where they resolve, and whom they stop."""

import re

import pytest

EVERY_WARP = [(block, thread) for block in range(3) for thread in (0, 32)]


def test_stops_once_for_each_warp_in_every_launch(debug, spaces, line, mirrored):
    session = debug(spaces, f"b {line('result')}", *["c"] * 13)
    stops = session.stops("Breakpoint 1")
    assert sorted(stops[:6]) == sorted(stops[6:]) == EVERY_WARP
    assert session.numbers("results") == mirrored


def test_a_pc_past_the_end_of_a_named_function_is_nowhere(debug, sequence):
    assert "not in this kernel" in debug(sequence, "b twice+99999")[0]


def test_a_condition_finds_every_thread_even_within_one_warp(debug, spaces, line):
    condition = "lane >= 29 && blockIdx.x != 1"
    session = debug(
        spaces, f"b {line('result')} if {condition}", *["c"] * 13, options=["--launch=1"]
    )
    expected = [(block, t) for block in (0, 2) for t in range(64) if t % 32 >= 29]
    assert sorted(session.stops("Breakpoint 1")) == expected


def test_a_condition_set_where_a_warp_stands_finds_its_other_lanes(debug, spaces, line):
    place = line("fill")
    session = debug(spaces, f"b {place}", "c", "d 1", f"b {place} if threadIdx.x == 9", "c")
    assert session.stops("Breakpoint 2") == [(0, 9)]


def test_a_condition_on_a_float_register(debug, spaces, line):
    listing = debug(spaces, "p a 0 1000")[0]
    pc, weight = re.search(r"\((\d+)\) - setp\.\w+\.f32\s+%p\d+, (%\w+),", listing).groups()
    commands = [f"b {pc} if {weight}.f32 < -1.25 && blockIdx.x == 1", *["c"] * 17]
    session = debug(spaces, *commands, options=["--launch=1"])
    assert sorted(session.stops("Breakpoint 1")) == [(1, t) for t in range(1, 64, 4)]


@pytest.mark.parametrize(
    ("comment", "visits"), [("body", 4), ("inlined", 2), ("base case", 3), ("last", 1)]
)
def test_a_line_stops_once_for_each_visit(debug, spaces, line, comment, visits):
    commands = [f"b {line(comment)} if threadIdx.x == 5 && blockIdx.x == 2", *["c"] * 6]
    assert (
        debug(spaces, *commands, options=["--launch=1"]).stops("Breakpoint 1") == [(2, 5)] * visits
    )


@pytest.mark.parametrize("name", ["greet", "other::greet", "other::greet()", "_ZN5other5greetEv"])
def test_a_kernel_that_has_yet_to_be_launched(debug, spaces, name):
    session = debug(spaces, f"b {name}", "c", "p pc")
    assert "pending" in session[0]
    assert "in other::greet()" in session[1]
    assert session[2] == "Current PC is 0\n"


@pytest.mark.parametrize("name", ["mirror", "mirror<64>", "void mirror<64>(int)", "triangle"])
def test_function_names(debug, spaces, name):
    assert "PC 0" in debug(spaces, f"b {name}")[0]


def test_an_inlined_function_in_optimised_code(debug, nvcc, line):
    program = nvcc("inlined.cu")
    session = debug(program, "b scaled if threadIdx.x == 3", "c", "bt", "c", "bt", "c")
    assert session.stops("Breakpoint 1") == [(0, 3)] * 2
    calls = [re.search(r"frame 1: .*/(.*)", session[i])[1] for i in (2, 4)]
    assert sorted(calls) == sorted([line("one use"), line("another use")])


def test_a_module_that_is_loaded_later(debug, nvcc, line):
    plugin = nvcc("inlined.cu", "-shared", "-Xcompiler=-fPIC", output="plugin.so")
    session = debug(nvcc("loader.cu"), f"b {line('one use')}", "c", args=[plugin])
    assert "pending" in session[0]
    assert session.stops("Breakpoint 1") == [(0, 0)]


def test_list_counts_hits_and_remove_takes_any_spelling(debug, spaces, line):
    number = line("result").partition(":")[2]
    session = debug(spaces, f"b :{number}", "c", "c", "list", f"r {line('result')}", "c")
    assert session[3] == f"Breakpoint 1 at {line('result')}, 2 hits\n"
    assert len(session.stops("Breakpoint 1")) == 2
