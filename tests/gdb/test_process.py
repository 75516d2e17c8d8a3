"""The program's streams and arguments, and what is left when something dies."""

import os
import shutil
import signal
import time
from pathlib import Path

import pytest


@pytest.fixture
def host_only(nvcc):
    return nvcc("programs/host_only.c", "-g", "-cudart=none")


def test_a_host_program_is_debugged_as_usual(gdb, host_only, each_gdb):
    g = gdb(host_only, args=["a b", "<kept>", "$HOME*", ""], env=each_gdb | {"READS": "1"})
    g("break work")
    g.send("run")
    g.terminal.expect_exact("argument []")
    assert "[a b]\r\nargument [<kept>]\r\nargument [$HOME*]" in g.terminal.before
    g.send("typed")
    assert "read typed" in g.wait()
    g("watch -l *(int*)answer")
    assert "New value = 42" in g("continue")
    g("delete")
    output = g("continue")
    assert "from a shell" in output and "exited with code 052" in output


def test_run_redirects(gdb_batch, host_only, tmp_path, each_gdb):
    (tmp_path / "in put").write_text("from a file\n")
    gdb_batch(host_only, "set environment READS=1", "run x < 'in put' >out 2>&1", env=each_gdb)
    assert (tmp_path / "out").read_text() == "argument [x]\nread from a file\nfrom a shell\n"


def test_a_rebuilt_program_gets_new_device_symbols(gdb, nvcc, tmp_path):
    program = tmp_path / "app"
    shutil.copy(nvcc("programs/bad_pointer.cu"), program)
    os.utime(program, (0, 0))
    g = gdb(program)
    assert "bad_pointer.cu" in g("info line store")
    program.unlink()
    shutil.copy(nvcc("programs/tiled_matmul.cu"), program)
    g("break element")
    assert "element (m=" in g("run")
    assert "not defined" in g("info line store")


def test_a_program_that_is_reached_by_exec(gdb_batch, mixed, each_gdb):
    output = gdb_batch("env", "break mirror", "run", "continue", args=[mixed], env=each_gdb)
    assert output.count("hit Breakpoint 1") == 2


def test_detach_lets_the_kernel_finish(gdb, mixed, line_of):
    g = gdb(mixed)
    g(f"break {line_of('call')}")
    g("run")
    g.send("detach")
    g.terminal.expect_exact("first 63 last 300")


def descendants(pid):
    tasks = Path(f"/proc/{pid}/task").iterdir()
    children = [int(child) for task in tasks for child in (task / "children").read_text().split()]
    return [pid, *(each for child in children for each in descendants(child))]


def is_alive(pid):
    try:
        return ") Z " not in Path(f"/proc/{pid}/stat").read_text()
    except (FileNotFoundError, ProcessLookupError):
        return False


ROLES = ["launcher", "gdb", "proxy", "gdbserver", "program"]


@pytest.mark.parametrize("is_running", [False, True], ids=["stopped", "running"])
@pytest.mark.parametrize("victim", ROLES)
def test_a_kill_leaves_nothing_behind(gdb, mixed, tmp_path, victim, is_running):
    g = gdb(mixed, args=["for-ever"], env={"TMPDIR": str(tmp_path)})
    g("tbreak count_for_ever")
    g("run")
    processes = dict(zip(ROLES, descendants(g.terminal.pid), strict=True))
    if is_running:
        g.send("continue")
    os.kill(processes[victim], signal.SIGKILL)
    if victim not in ("launcher", "gdb"):
        if not is_running:
            g("info cuda kernels")
            g.send("continue")
        g.wait()
        assert not is_alive(processes["program"]) or victim != "program"
        g.send("quit")

    deadline = time.monotonic() + 30
    while any(map(is_alive, processes.values())) and time.monotonic() < deadline:
        time.sleep(0.01)
    assert [role for role, pid in processes.items() if is_alive(pid)] == []
    assert list(tmp_path.iterdir()) == []


@pytest.mark.parametrize("missing, present", [("gdb", "gdbserver"), ("gdbserver", "gdb")])
def test_a_missing_tool_is_named_with_its_remedy(margay, tmp_path, missing, present):
    (tmp_path / present).symlink_to(shutil.which(present))
    result = margay("gdb", "./app", env={"PATH": str(tmp_path)})
    assert result.returncode == 125
    assert f"needs {missing}," in result.stderr and f"apt install {missing}`" in result.stderr
