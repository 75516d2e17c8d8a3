#!/usr/bin/env python3
"""Times what a person waits for in `margay gdb`, on a tiled matrix product built -g -G.

usage: ./dev exec bench/gdb_session.py [MARGAY]
"""

import os
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

import pexpect  # type: ignore[import-untyped]

ROOT = Path(__file__).resolve().parent.parent
SOURCE = ROOT / "tests" / "gdb" / "programs" / "tiled_matmul.cu"
LAST_BLOCK = "row == 1021 && col == 1021"


class Gdb:
    """gdb at a terminal, given one command at a time."""

    def __init__(self, margay: str, program: Path, size: int) -> None:
        options = ["-q", "-nx", "-iex", "set height 0", "-iex", "set confirm off"]
        self.terminal = pexpect.spawn(
            margay,
            ["gdb", *options, "--args", str(program), str(size)],
            env=os.environ | {"TERM": "dumb"},
            encoding="utf-8",
            timeout=1200,
        )
        self.terminal.delaybeforesend = self.terminal.delayafterread = None
        self.wait()

    def wait(self, expected: str = "") -> None:
        self.terminal.expect_exact("(gdb) ")
        if expected not in self.terminal.before:
            raise RuntimeError(f"expected {expected!r} from gdb:\n{self.terminal.before}")

    def do(self, command: str, expected: str = "", times: int = 1) -> None:
        for _ in range(times):
            self.terminal.sendline(command)
            self.wait(expected)

    def interrupt(self) -> None:
        self.terminal.sendintr()
        self.wait("SIGINT")


def seconds(action: Callable[[], object]) -> float:
    start = time.perf_counter()
    action()
    return time.perf_counter() - start


def at_first_breakpoint(margay: str, program: Path, size: int) -> Gdb:
    gdb = Gdb(margay, program, size)
    gdb.do("tbreak 26")
    gdb.do("run", "matmul<16>")
    return gdb


def interruption(gdb: Gdb) -> float:
    gdb.terminal.sendline("continue")
    time.sleep(0.3)
    return seconds(gdb.interrupt)


def show(what: str, time_taken: float) -> None:
    print(f"{what:<68} {time_taken:7.3f} s   load {os.getloadavg()[0]:.1f}", flush=True)


def measure(margay: str, program: Path) -> None:
    def start() -> float:
        sessions: list[Gdb] = []  # Closed after the clock stops.
        return seconds(lambda: sessions.append(at_first_breakpoint(margay, program, 128)))

    show("start to first kernel breakpoint, empty cache", start())
    show(
        "start to first kernel breakpoint, median of 5",
        statistics.median(start() for _ in range(5)),
    )

    gdb = at_first_breakpoint(margay, program, 1024)
    show("100 next", seconds(lambda: gdb.do("next", times=100)))
    show("1000 stepi", seconds(lambda: gdb.do("stepi", times=1000)))
    show("Ctrl-C, worst of 5", max(interruption(gdb) for _ in range(5)))

    for line in (33, 26):
        gdb.do("delete")
        gdb.do(f"break {line} if {LAST_BLOCK}")
        what = f"run to `break {line} if {LAST_BLOCK}`, size 1024"
        show(what, seconds(lambda: gdb.do("run", "block (63,63,0)")))


def main() -> None:
    margay = sys.argv[1] if len(sys.argv) > 1 else str(ROOT / "build" / "bin" / "margay")
    with tempfile.TemporaryDirectory() as folder:
        program = Path(folder, SOURCE.stem)
        subprocess.run(["nvcc", "-arch=sm_90", "-g", "-G", SOURCE, "-o", program], check=True)
        os.environ["XDG_CACHE_HOME"] = folder
        measure(margay, program)


if __name__ == "__main__":
    main()
