"""Turns cases into fatbins, which are kept by their contents."""

import functools
import itertools
import os
import subprocess
import tempfile
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

from . import inputs
from .case import Case, Launch, digest

CACHE = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "margay-dev/differential"
NVCC = os.environ.get("MARGAY_TEST_NVCC", "nvcc")


@dataclass(frozen=True)
class Build:
    isa: str = "sass"
    arch: int = 90
    optimised: bool = True

    @property
    def ptx_target(self) -> int:
        return 90 if self.arch >= 90 else 75

    def can_hold(self, case: Case) -> bool:
        return self.arch >= 90 or not case.needs_sm_90

    def flags(self) -> list[str]:
        code = f"sm_{self.arch}" if self.isa == "sass" else f"compute_{self.ptx_target}"
        level = "-O3" if self.optimised else "-O0"
        return ["-fatbin", f"-arch=compute_{self.ptx_target}", f"-code={code}", f"-Xptxas={level}"]


@dataclass(frozen=True)
class Job:
    case: Case
    fatbin: Path
    launch: Launch


@functools.cache
def nvcc_version() -> bytes:
    return subprocess.check_output([NVCC, "--version"])


def compiled(file_name: str, source: str, flags: Sequence[str]) -> Path:
    result = CACHE / digest(nvcc_version() + repr([source, flags]).encode())
    if not result.exists():
        CACHE.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=CACHE) as folder:
            Path(folder, file_name).write_text(source)
            subprocess.run([NVCC, *flags, file_name, "-o", "result"], cwd=folder, check=True)
            Path(folder, "result").replace(result)
    return result


def runner() -> Path:
    source = Path(__file__).with_name("runner.cpp")
    return compiled(source.name, source.read_text(), ["-std=c++17"])


def write_inputs(folder: str) -> Path:
    path = Path(folder, "inputs")
    path.write_bytes(inputs.table())
    return path


def modules(cases: Sequence[Case]) -> Iterator[list[Case]]:
    for size, group in itertools.groupby(cases, lambda case: case.PER_MODULE):
        while module := list(itertools.islice(group, size)):
            yield module


def jobs_of(cases: Sequence[Case], build: Build) -> list[Job]:
    def assemble(module: list[Case]) -> list[Job]:
        body, launches = type(module[0]).pack(module)
        text = f".version 8.3\n.target sm_{build.ptx_target}\n.address_size 64\n{body}\n"
        fatbin = compiled("cases.ptx", text, build.flags())
        return [Job(case, fatbin, launch) for case, launch in zip(module, launches, strict=True)]

    with ThreadPoolExecutor(os.cpu_count()) as pool:
        return [job for jobs in pool.map(assemble, modules(cases)) for job in jobs]
