"""Fixtures for the end-to-end tests: real nvcc, and the margay in build/.

def test_sum(nvcc, margay):
    result = margay.run(nvcc("sum.cu", "-G"), "--isa=ptx")
    assert (result.returncode, result.stdout, result.findings) == (0, "42\\n", [])
"""

import fcntl
import functools
import hashlib
import json
import os
import re
import shlex
import signal
import subprocess
from dataclasses import dataclass
from pathlib import Path

import pexpect
import pytest

ROOT = Path(__file__).resolve().parent.parent
CACHE = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "margay-dev" / "nvcc"
TIMEOUT = 120

os.environ["PATH"] += os.pathsep + str(Path(os.environ.get("MARGAY_DEPS", ROOT / ".deps")) / "bin")
os.environ.pop("MARGAY_OPTIONS", None)


@functools.cache
def version_of(compiler):
    return subprocess.check_output([compiler, "--version"])


def with_includes(files):
    """The files, and all that they reach through #include "..."."""
    found, pending = set(), list(files)
    while pending:
        file = pending.pop()
        if file.is_file() and file not in found:
            found.add(file)
            names = re.findall(rb'^\s*#\s*include\s*"(.+?)"', file.read_bytes(), re.MULTILINE)
            pending += [(file.parent / name.decode()).resolve() for name in names]
    return sorted(found)


def own_flags(source):
    first_line = source.read_text().partition("\n")[0]
    return shlex.split(first_line[len("// nvcc:") :]) if first_line.startswith("// nvcc:") else []


def compile_cached(compiler, source, flags, output):
    """Compiles copies of the sources inside the cache, so that any checkout can use the result."""
    flags = [*own_flags(source), *flags]
    sources = [source, *(flag for flag in flags if isinstance(flag, Path))]
    sources = [path for path in sources if not path.is_relative_to(CACHE)]
    files = with_includes(sources)
    base = os.path.commonpath(file.parent for file in files)
    contents = {str(file.relative_to(base)): file.read_bytes() for file in files}
    arguments = [str(a.relative_to(base) if a in sources else a) for a in [source, *flags]]
    key = repr([version_of(compiler), arguments, contents, output])
    folder = CACHE / hashlib.sha256(key.encode()).hexdigest()[:20]

    folder.mkdir(parents=True, exist_ok=True)
    with open(folder / ".lock", "w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        if not (folder / ".done").exists():
            for name, data in contents.items():
                (folder / name).parent.mkdir(parents=True, exist_ok=True)
                (folder / name).write_bytes(data)
            subprocess.run([compiler, *arguments, "-o", output], cwd=folder, check=True)
            (folder / ".done").touch()
    return folder / output


@pytest.fixture(scope="module")
def nvcc(request):
    """nvcc(source, *flags, output=its stem) compiles a file and returns the path of the result.

    `source` is relative to the test file, and a first line `// nvcc: FLAGS` adds flags. A flag that
    is a Path is one more input: a source, or an earlier result. Results are shared: never edit one.
    MARGAY_TEST_NVCC names another nvcc than the one on PATH.
    """
    compiler = os.environ.get("MARGAY_TEST_NVCC", "nvcc")

    def compile_source(source, *flags, output=None):
        source = (request.path.parent / source).resolve()
        flags = [flag.resolve() if isinstance(flag, Path) else flag for flag in flags]
        return compile_cached(compiler, source, flags, output or source.stem)

    return compile_source


@dataclass
class Result:
    returncode: int
    stdout: str
    stderr: str
    report: dict | None = None

    @property
    def findings(self):
        return self.report["findings"]


class Margay:
    """Runs margay in the test's own temporary folder. `env` adds to the environment."""

    path = Path(os.environ.get("MARGAY_TEST_BINARY", ROOT / "build" / "bin" / "margay")).resolve()

    def __init__(self, folder):
        self.folder = folder
        self.terminals = []

    def __call__(self, *arguments, input="", env=None, cwd=None, timeout=TIMEOUT):
        """margay("debug", program, input="continue\\n"): any command line, with no terminal."""
        with subprocess.Popen(
            [self.path, *map(str, arguments)],
            cwd=cwd or self.folder,
            env=os.environ | (env or {}),
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            errors="replace",
            start_new_session=True,
        ) as process:
            try:
                stdout, stderr = process.communicate(input, timeout)
            except BaseException:
                os.killpg(process.pid, signal.SIGKILL)
                raise
        return Result(process.returncode, stdout, stderr)

    def run(self, program, *options, args=(), **keywords):
        """`margay run OPTIONS PROGRAM ARGS`, with the JSON report read back."""
        report = self.folder / "report.json"
        report.unlink(missing_ok=True)
        result = self("run", *options, f"--report={report}", program, *args, **keywords)
        if report.exists():
            result.report = json.loads(report.read_text())
        return result

    def spawn(self, *arguments, env=None, cwd=None, timeout=TIMEOUT):
        """The same at a terminal, as a pexpect child that is closed when the test ends."""
        child = pexpect.spawn(
            str(self.path),
            list(map(str, arguments)),
            cwd=cwd or self.folder,
            env=os.environ | {"TERM": "dumb"} | (env or {}),
            encoding="utf-8",
            codec_errors="replace",
            dimensions=(50, 200),
            timeout=timeout,
        )
        child.delaybeforesend = None
        self.terminals.append(child)
        return child


@pytest.fixture
def margay(tmp_path):
    instance = Margay(tmp_path)
    yield instance
    for child in instance.terminals:
        child.close(force=True)
