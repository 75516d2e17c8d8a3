"""Runs clang-tidy in parallel on the build's sources, skipping any that has passed unchanged.

usage: tidy.py CLANG-TIDY JOBS FILE...
"""

import hashlib
import json
import os
import shlex
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
BUILD = ROOT / "build"
PASSES = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "margay-dev" / "tidy"

CompileCommand = dict[str, str]


def fingerprint(unit: CompileCommand, settings: bytes) -> str:
    """A hash of all that clang-tidy would see, comments included, and the same in any checkout."""
    arguments = shlex.split(unit["command"])
    output = arguments.index("-o")
    del arguments[output : output + 2]
    arguments.remove("-c")
    preprocessed = subprocess.run(
        [*arguments, "-E", "-P", "-C", "-dD"], cwd=unit["directory"], capture_output=True
    ).stdout
    seen = settings + unit["command"].encode() + preprocessed
    return hashlib.sha256(seen.replace(bytes(ROOT), b"")).hexdigest()


def passes(tidy: str, settings: bytes, unit: CompileCommand) -> bool:
    record = PASSES / fingerprint(unit, settings)
    if record.exists():
        return True
    result = subprocess.run(
        [tidy, "--quiet", "-p", BUILD, unit["file"]], capture_output=True, text=True
    )
    if result.returncode != 0:
        print(result.stdout or result.stderr, end="", flush=True)
        return False
    record.touch()
    return True


def main(tidy: str, jobs: str, *files: str) -> int:
    wanted = {Path(file).resolve() for file in files}
    commands = json.loads((BUILD / "compile_commands.json").read_text())
    units = {unit["file"]: unit for unit in commands if Path(unit["file"]).resolve() in wanted}
    settings = (ROOT / ".clang-tidy").read_bytes() + subprocess.check_output([tidy, "--version"])
    PASSES.mkdir(parents=True, exist_ok=True)
    with ThreadPoolExecutor(int(jobs)) as pool:
        results = list(pool.map(partial(passes, tidy, settings), units.values()))
    print(f"clang-tidy: {sum(results)} of {len(results)} files pass")
    return 0 if all(results) else 1


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
