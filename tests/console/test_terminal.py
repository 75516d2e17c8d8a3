"""The console at a real terminal."""

import signal

import pexpect
import pytest

PROMPT = "(margay) "
UP = "\x1b[A"


@pytest.fixture
def spawn(margay):
    env = {"TERM": "xterm", "XDG_STATE_HOME": str(margay.folder / "state")}
    return lambda *arguments: margay.spawn(*arguments, env=env, timeout=30)


def prompt(child):
    child.expect_exact(PROMPT)
    return child.before


def answer(child, keys):
    child.send(keys + "\r")
    return prompt(child)


def exit_status(child):
    child.expect(pexpect.EOF)
    child.close()
    return child.exitstatus if child.signalstatus is None else 128 + child.signalstatus


def test_history_lasts_between_runs(spawn, sequence):
    child = spawn("debug", sequence)
    prompt(child)
    assert "(0) - " in answer(child, "step")
    assert "(1) - " in answer(child, UP)
    assert "Current PC is 2" in answer(child, "p pc")
    child.sendcontrol("d")
    assert exit_status(child) == 0 and "result 0 2 4" in child.before

    child = spawn("debug", sequence)
    prompt(child)
    assert "Current PC is 0" in answer(child, UP)


def test_completion(spawn, spaces):
    child = spawn("debug", spaces)
    prompt(child)
    assert "1 stack frame" in answer(child, "backt\t")
    assert "Active Mask" in answer(child, "pr\twar\t")
    assert "Set breakpoint 1 at triangle" in answer(child, "b tri\t")
    assert "-1.5" in answer(child, "p m weig\tf32")
    child.send("print m\t")
    assert "mask  mem" in prompt(child)


def test_ctrl_c_at_the_prompt_drops_the_line(spawn, sequence):
    child = spawn("debug", sequence)
    prompt(child)
    child.send("step\x03")
    prompt(child)
    assert "Current PC is 0" in answer(child, "p pc")
    assert "column 3: expected a PC" in answer(child, "j x")


def test_ctrl_c_stops_a_kernel_that_never_ends(spawn, nvcc):
    child = spawn("debug", nvcc("spin.cu"))
    prompt(child)
    child.send("step 1000000000\r")
    child.expect_exact("(5) - ")
    child.sendintr()
    assert "Interrupted: block (0,0,0), thread (0,0,0), in spin()" in prompt(child)

    # Ctrl-C is a key until the console has let go of the terminal, and a signal only after that.
    child.send("continue\r")
    while child.expect_exact([PROMPT, pexpect.TIMEOUT], timeout=0.2) == 1:
        child.sendintr()
    assert "Interrupted" in child.before

    answer(child, "set mem released s32 1")
    child.send("c\r")
    assert exit_status(child) == 0 and "status cudaSuccess" in child.before


def test_ctrl_c_is_the_programs_again_after_quit(spawn, nvcc):
    child = spawn("debug", nvcc("spin.cu"))
    prompt(child)
    child.send("quit\r")
    while child.expect([pexpect.EOF, pexpect.TIMEOUT], timeout=0.2) == 1:
        child.sendintr()
    assert exit_status(child) == 128 + signal.SIGINT


def test_run_attaches_at_a_fault(spawn, sequence, line):
    child = spawn("run", sequence, "fault")
    opening = prompt(child)
    assert opening.index("0xdeadbee0") < opening.index("Stopped at the fault")
    assert "thread (37,0,0), in clear(int*)" in opening
    assert line("bad store") in answer(child, "bt")
    assert "XXXXXXXXXXXXXXXX" in answer(child, "p m deadbee0")
    child.send("c\r")
    assert exit_status(child) == 3 and "status cudaErrorIllegalAddress" in child.before


def test_run_does_not_attach_when_told_not_to_or_without_a_terminal(spawn, margay, sequence):
    child = spawn("run", "--no-attach", sequence, "fault")
    assert exit_status(child) == 3 and PROMPT not in child.before
    result = margay("run", sequence, "fault", input="bt\n")
    assert result.returncode == 3 and "stack frame" not in result.stdout


def test_the_programs_streams_stay_its_own_at_a_terminal(spawn, margay, sequence):
    child = spawn("run", "sh", "-c", '"$0" fault </dev/null >out.txt', sequence)
    prompt(child)
    assert "Current PC" in answer(child, "p pc")
    child.send("q\r")
    assert exit_status(child) == 3
    printed = (margay.folder / "out.txt").read_text()
    assert [text.split()[0] for text in printed.splitlines()] == ["result", "status"]
