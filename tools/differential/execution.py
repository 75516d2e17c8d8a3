"""Runs cases, on a GPU or in margay."""

import subprocess
import tempfile
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from . import build
from .build import Build, Job
from .case import Case

MODULES_PER_PROCESS = 8  # Few enough to finish well inside the timeout.
TIMEOUT = 120


@dataclass(frozen=True)
class Outcome:
    case: Case
    result: bytes = b""
    stopped: str | None = None  # Why there is no result.


def run_until_stopped(command: Sequence[str | Path], jobs: Sequence[Job]) -> Iterator[Outcome]:
    launches = "".join(
        f"{job.fatbin.name} {job.launch.kernel} {job.launch.blocks} {job.launch.threads} "
        f"{job.launch.argument} {job.launch.result_bytes}\n"
        for job in jobs
    )
    process = subprocess.run(
        ["timeout", "--verbose", "--kill-after=5", str(TIMEOUT), *command],
        input=launches.encode(),
        capture_output=True,
        cwd=build.CACHE,
    )
    end = 0
    for job in jobs:
        start, end = end, end + job.launch.result_bytes
        if end > len(process.stdout):
            why = f"exit status {process.returncode}: {process.stderr.decode(errors='replace')}"
            yield Outcome(job.case, stopped=why.strip())
            return
        yield Outcome(job.case, process.stdout[start:end])


def run(cases: Sequence[Case], how: Build, margay: Path | None) -> Iterator[Outcome]:
    """With no margay, runs on the GPU. A case that stops the process does not hide the others."""
    jobs = build.jobs_of(cases, how)
    emulator = [str(margay), "run", f"--isa={how.isa}", f"--arch=sm_{how.arch}"] if margay else []
    with tempfile.TemporaryDirectory() as folder:
        command = [*emulator, str(build.runner()), str(build.write_inputs(folder))]
        while jobs:
            fatbins = list(dict.fromkeys(job.fatbin for job in jobs))[:MODULES_PER_PROCESS]
            batch = [job for job in jobs if job.fatbin in fatbins]
            outcomes = list(run_until_stopped(command, batch))
            yield from outcomes
            jobs = jobs[len(outcomes) :]
