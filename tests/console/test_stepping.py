"""Stepping follows one thread, and the focus moves only when it is asked to or must."""

import re
from pathlib import Path

import pytest


def lines_shown(text):
    return re.findall(r"^At PC \d+ \((\S+)\)", text, re.MULTILINE)


def until_exit(text):
    return re.split(r"The thread has exited|The kernel has finished", text)[0]


def record_of(session, thread):
    return session.numbers(rf"thread {thread} sum -?\d+ lines")


def recording(places):
    """The lines among them that divergent_loop.cu records."""
    source = (Path(__file__).parent / "divergent_loop.cu").read_text().splitlines()
    numbers = [int(place.partition(":")[2]) for place in places]
    return [n for n in numbers if "HERE" in source[n - 1]]


@pytest.mark.parametrize(("isa", "stride"), [("ptx", 1), ("sass", 5)])
def test_next_shows_each_threads_own_record(debug, nvcc, isa, stride):
    program = nvcc("divergent_loop.cu")
    for thread in range(0, 64, stride):
        session = debug(program, f"thread {thread}", *["next"] * 150, options=[f"--isa={isa}"])
        shown = until_exit("".join(session[1:]))
        assert shown != "".join(session[1:]), "the thread should have run to its end"
        assert recording(lines_shown(shown)) == record_of(session, thread), f"thread {thread}"


@pytest.mark.parametrize("thread", [0, 6, 18, 63])
def test_step_runs_exactly_the_threads_own_instructions(debug, nvcc, thread):
    program = nvcc("divergent_loop.cu")
    session = debug(program, "p a 0 10000", f"thread {thread}", "step 100000")
    listing = re.findall(r"^\(\d+\) - (.*)", session[0], re.MULTILINE)
    path = [int(pc) for pc in re.findall(r"^\((\d+)\) - ", session[2], re.MULTILINE)]
    for pc, following in zip(path, path[1:], strict=False):
        target = re.search(r"\(target (\d+)\)", listing[pc])
        assert following in (pc + 1, target and int(target[1]))

    # Each HERE stores its line number, which an instruction shortly before has put in a register.
    constants, stored = {}, []
    for text in (listing[pc] for pc in path):
        if move := re.match(r"mov\.\w+\s+(%r\d+), (\d+)", text):
            constants[move[1]] = int(move[2])
        if (store := re.match(r"st\.\w+\s+\[.*\], (%r\d+)", text)) and store[1] in constants:
            stored.append(constants[store[1]])
    assert stored == record_of(session, thread)


def test_a_step_over_a_barrier_keeps_the_focus_and_owns_up_to_hits(debug, spaces, line):
    session = debug(spaces, f"b {line('fill')}", "c", "n", "n", "thread", "list")
    assert lines_shown(session[2] + session[3]) == [line("barrier"), line("loop")]
    assert "passed breakpoint 1: 1 warp, starting with block (0,0,0), thread (32,0,0)" in session[3]
    assert session.stops("Focus") == [(0, 0)]
    assert "2 hits" in session[5]


def test_a_step_owns_up_to_lanes_that_it_carries_past_a_condition(debug, spaces, line):
    session = debug(spaces, f"b {line('fill')} if lane < 4", "c", "c", "s")
    assert session.stops("Breakpoint 1") == [(0, 0), (0, 1)]
    assert (
        "passed breakpoint 1: 2 threads, starting with block (0,0,0), thread (2,0,0)" in session[3]
    )


def test_next_runs_through_calls_and_finish_leaves_one(debug, spaces, line):
    session = debug(spaces, f"b {line('call')} if threadIdx.x == 2", "c", "n")
    assert lines_shown(session[2]) == [line("first inlined call")]

    commands = [
        f"b {line('base case')} if threadIdx.x == 2",
        "c",
        "c",
        "c",
        "d",
        "bt",
        "finish",
        "bt",
    ]
    session = debug(spaces, *commands)
    assert session[5].startswith("4 stack frames") and session[7].startswith("3 stack frames")
    assert re.search(rf"launched from main at .*{line('launch')}", session[7])


def test_says_where_the_other_lanes_wait(debug, sequence, line):
    session = debug(sequence, "thread 3", *["n"] * 5)
    assert line("odd") in lines_shown(session.stdout)
    assert line("even") not in lines_shown(session.stdout)
    assert re.search(
        r"has diverged: lanes 1,3,\S+ are here; lanes 0,2,\S+ wait at PC", session.stdout
    )
    assert "Warp 0 has reconverged" in session.stdout


def test_any_unfinished_block_can_have_the_focus(debug, spaces, line, mirrored):
    commands = ["block 2", "p pc", f"b {line('result')}", "c", "warp 1", "lane 7", "d"]
    session = debug(spaces, *commands, options=["--launch=3"])
    assert session[1] == "Current PC is 0\n"
    assert session.stops("Breakpoint 1") == [(2, 0)]
    assert session.stops("Focus") == [(2, 0), (2, 32), (2, 39)]
    assert session.numbers("results") == mirrored


def test_coordinates_in_two_dimensions(debug, spaces):
    commands = ["block (1,1,0) thread 3,4", "thread 9", "warp 1", "block 0,2", "lane 8", "thread"]
    session = debug(spaces, *commands, options=["--kernel=greet"], errors=True)
    assert "block (1,1,0), thread (3,4,0)" in session[0]
    assert "block (1,1,0), thread (1,1,0)" in session[1]
    assert "thread (0,4,0)" in session[2] and "block (1,1,0), thread (0,4,0)" in session[5]
    assert "no block (0,2,0)" in session.stderr and "warp 1 has no lane 8" in session.stderr


def test_a_finished_block_is_refused(debug, spaces, line):
    commands = [f"b {line('first')} if blockIdx.x == 2", "c", "block 0", "block"]
    session = debug(spaces, *commands, errors=True)
    assert "block (0,0,0) has finished" in session.stderr
    assert session.stops("Focus") == [(2, 0)]


def test_stepping_off_the_end_of_a_thread_and_of_a_kernel(debug, spaces):
    session = debug(spaces, *["step 100000"] * 6, "p m visits u32", "step")
    assert len(set(session.stops("The thread has exited. New focus"))) == 5
    assert "The kernel has finished" in session[5]
    assert session[6].split()[-1] == "192"
    assert "Attaching debugger to kernel 'other::greet()'" in session[7]


@pytest.mark.parametrize(
    ("wait", "thread", "before", "after", "total"),
    [
        ("block", 0, "poll", "woken", 3),
        ("lock", 17, "acquire", "held", 32),
        ("stream", 0, "await stream", "released", 1),
    ],
)
def test_others_run_while_the_focus_polls(debug, nvcc, line, wait, thread, before, after, total):
    stop = f"b {line(before)} if threadIdx.x == {thread}"
    session = debug(nvcc("waiting.cu"), stop, "c", "d", "n", "thread", args=[wait])
    assert lines_shown(session[3]) == [line(after)]
    assert session.stops("Focus") == [(0, thread)]
    assert session.numbers("total") == [total]


def test_a_wait_that_can_never_end_stops_where_it_polls(debug, nvcc, line):
    session = debug(nvcc("waiting.cu"), "c", "p l", "c", args=["ever"], errors=True)
    assert session.stops(r"Stopped at the fault \(deadlock\)") == [(0, 0)]
    assert line("await stream") in session[1]
    assert session.returncode == 3
