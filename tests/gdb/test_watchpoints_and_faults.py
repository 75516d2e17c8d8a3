import re

import pytest


@pytest.fixture
def stopped(gdb, mixed, line_of):
    """In thread 5 of block 1, before any of its work."""
    g = gdb(mixed)
    g(f"tbreak {line_of('call')} if mine == 105")
    g("run")
    return g


@pytest.mark.parametrize(
    "watch, change, focus",
    [
        ("watch -l out[2 * 64 + 9]", "New value = 254", "block (2,0,0), thread (9,0,0)"),
        ("watch cells[40]", "New value = 140", "block (1,0,0), thread (40,0,0)"),
        ("rwatch cells[3]", "Value = 103", "block (1,0,0), thread (60,0,0)"),
        ("watch total", "Old value = 7\nNew value = 42", "block (2,0,0), thread (5,0,0)"),
        ("watch local[2]", "New value = 158", "block (1,0,0), thread (5,0,0)"),
    ],
)
def test_a_watchpoint_stops_in_the_thread_that_made_the_access(stopped, watch, change, focus):
    assert "Hardware" in stopped(watch)
    assert change in stopped("continue")
    assert stopped.focus() == focus


def test_variables_in_registers_are_watched(gdb, matmul):
    g = gdb(matmul)
    g("tbreak 30 if tx == 1 && ty == 0")
    g("run")
    assert "Hardware" in g("watch sum")
    assert "Old value = 0\nNew value = 4" in g("continue")  # a[0][1] * b[1][1]
    assert g.focus() == "block (0,0,0), thread (1,0,0)"


def test_a_shared_watchpoint_keeps_to_its_block(stopped):
    stopped("watch cells[40]")
    stopped("continue")
    assert "exited normally" in stopped("continue")


def test_device_memory_is_watched_from_the_host(gdb, mixed, line_of, each_gdb):
    g = gdb(mixed, env=each_gdb)
    g(f"tbreak {line_of('fill')}")
    g("run")
    g("set var out[70] = 9")
    g("watch -l out[70]")
    g("watch total")
    assert re.search(r"Old value = 9\nNew value = 0.*cudaMemset filled", g("continue"), re.DOTALL)
    assert "New value = 157" in g("continue")
    assert g.focus() == "block (1,0,0), thread (6,0,0)"
    assert "New value = 42" in g("continue")


def test_managed_memory_is_watched_on_both_sides(gdb, mixed, line_of):
    g = gdb(mixed, args=["in-turn"])
    g(f"tbreak {line_of('first turn')}")
    g("run")
    g("watch -l *flag")
    assert re.search(r"New value = 1\n.*main \(", g("continue"))
    assert re.search(r"New value = 2\n.*await_host \(", g("continue"))


@pytest.mark.parametrize("mode, kind", [("wild", "invalid-address"), ("past", "out-of-bounds")])
def test_a_fault_stops_in_the_very_thread_frame_and_instruction(gdb, nvcc, mode, kind):
    g = gdb(nvcc("programs/bad_pointer.cu"), args=[mode])
    stop = g("run")
    assert re.search(r"received signal SIGSEGV.*store \(slot=.*value=165\).*:8\n", stop, re.DOTALL)
    assert f"CUDA Exception: {kind}" in stop
    assert g.focus() == "block (2,0,0), thread (37,0,0)"
    assert re.search(r":\tst\.", g("x/i $pc"))
    assert re.search(r"#1 .* scatter .*:14\n.*launched from main at bad_pointer.cu:28", g("bt"))
    assert re.findall(rf"(\d+) +active .* {kind}", g("info cuda lanes")) == ["5"]
    assert "cudaErrorIllegalAddress" in g("continue")
