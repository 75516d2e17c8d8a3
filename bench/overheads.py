#!/usr/bin/env python3
"""Measures the wall time and peak memory that margay adds, and how they grow with the job.

Needs Debian's time, since a child of Python would count Python's own memory.

usage: ./dev exec bench/overheads.py
"""

import subprocess
import tempfile
import time
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
MARGAY = [str(ROOT / "build" / "bin" / "margay"), "run"]

# What is run: the command before the program, then its blocks and launches.
CASES = {
    "the program alone, with no CUDA call": ([], 0, 0),
    "one block, from PTX": ([*MARGAY, "--isa=ptx"], 1, 1),
    "one block, from SASS decoded earlier": ([*MARGAY, "--isa=sass"], 1, 1),
    "1,000 blocks": (MARGAY, 1000, 1),
    "1,000,000 blocks": (MARGAY, 1_000_000, 1),
    "10,000,000 blocks": (MARGAY, 10_000_000, 1),
    "10,000 launches": (MARGAY, 1, 10_000),
    "100,000 launches": (MARGAY, 1, 100_000),
}


def measure(command: list[str]) -> tuple[float, float]:
    """Returns milliseconds, and the largest process's peak in megabytes."""
    began = time.perf_counter()
    run = subprocess.run(["time", "-f%M", *command], check=True, capture_output=True, text=True)
    return (time.perf_counter() - began) * 1000, int(run.stderr) / 1000


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        program = f"{folder}/overheads"
        source = ROOT / "bench" / "overheads.cu"
        subprocess.run(["nvcc", "-arch=sm_90", source, "-o", program], check=True)
        for name, (prefix, blocks, launches) in CASES.items():
            command = [*prefix, program, str(blocks), str(launches)]
            milliseconds, megabytes = min(measure(command) for _ in range(3))
            print(f"{name:40}{milliseconds:9.1f} ms{megabytes:8.1f} MB", flush=True)


if __name__ == "__main__":
    main()
