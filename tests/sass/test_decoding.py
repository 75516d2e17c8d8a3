"""Running nvdisasm from inside the program, and remembering what it said."""

import os
import shutil
import subprocess
from concurrent.futures import ThreadPoolExecutor

import pytest

GOOD = (0, "49 on sm_90\n", "")


@pytest.fixture
def program(nvcc):
    return nvcc("modes.cu", "-arch=sm_90")


@pytest.fixture
def calls(program, tmp_path, monkeypatch):
    """With an empty cache. Returns a function that takes the log of nvdisasm's runs so far."""
    log = tmp_path / "calls"
    tool = tmp_path / "nvdisasm"
    real = shutil.which("nvdisasm")
    tool.write_text(f'#!/bin/sh\necho "$1$LD_PRELOAD$LD_AUDIT" >>"{log}"\nexec "{real}" "$@"\n')
    tool.chmod(0o755)
    monkeypatch.setenv("PATH", str(tmp_path), prepend=os.pathsep)
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))

    def take():
        lines = log.read_text().split() if log.exists() else []
        log.unlink(missing_ok=True)
        return lines

    return take


def run(margay, program, mode="square"):
    result = margay("run", "--isa=sass", program, mode)
    return result.returncode, result.stdout, result.stderr


def test_one_call_decodes_a_small_module_and_a_warm_start_makes_none(margay, program, calls):
    assert run(margay, program, "skip") == GOOD
    assert calls() == ["--help", "--binary"]
    assert run(margay, program, "skip") == GOOD
    assert calls() == []


def test_damaged_entries_are_made_again(margay, program, calls, tmp_path):
    assert run(margay, program) == GOOD
    for number, entry in enumerate((tmp_path / "cache/margay/sass").glob("[0-9a-f]*")):
        data = entry.read_bytes()
        entry.write_bytes(data[: len(data) // 2] if number % 2 else data.swapcase())
    calls()
    assert run(margay, program) == GOOD
    assert calls() == ["--help", "--binary"]


@pytest.mark.usefixtures("calls")
def test_cold_runs_side_by_side(margay, program):
    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(lambda _: run(margay, program), range(4))) == [GOOD] * 4


def test_runs_without_a_cache(margay, program, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", os.devnull)
    assert run(margay, program) == GOOD


@pytest.mark.usefixtures("calls")
@pytest.mark.parametrize("mode", ["handler", "ignore"])
def test_the_program_sees_no_child(margay, program, mode):
    assert run(margay, program, mode) == GOOD


def test_an_illegal_instruction_stops_only_its_own_kernel(margay, program, tmp_path):
    subprocess.run(["cuobjdump", "-xelf", "all", program], cwd=tmp_path, check=True)
    cubin = max(tmp_path.glob("*.cubin"), key=lambda path: path.stat().st_size)
    sections = subprocess.check_output(["cuobjdump", "-elf", cubin], text=True).splitlines()
    row = next(line.split() for line in sections if line.endswith(" .text._Z6samplePib"))
    image = bytearray(program.read_bytes())
    start = image.index(cubin.read_bytes()) + int(row[1], 16)
    image[start : start + 16] = b"\xff" * 16
    damaged = tmp_path / "damaged"
    damaged.write_bytes(image)
    damaged.chmod(0o755)

    assert run(margay, damaged) == GOOD
    status, _, message = run(margay, damaged, "skip")
    assert status == 125
    assert "cannot decode sample(int*, bool)" in message
