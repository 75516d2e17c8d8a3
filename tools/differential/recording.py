"""What the GPU computed: a line for each case, with its fingerprint and a hash of its result.

A second hash follows where the result was different without ptxas's optimisations. Where
only one of the two builds finished, its hash stands for both.
"""

import functools
import sys
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

from . import execution
from .build import Build
from .case import Case, digest
from .execution import Outcome

PATH = Path(__file__).resolve().parents[2] / "tests/differential/h100.txt"
RECORDED_SEEDS = range(1300)
ROWS_SHOWN = 8
COMMAND = "python3 -m tools.differential"


def record(cases: Sequence[Case]) -> Iterator[str]:
    builds = [execution.run(cases, Build(optimised=choice), None) for choice in (True, False)]
    for case, *outcomes in zip(cases, *builds, strict=True):
        for level, outcome in zip(("-O3", "-O0"), outcomes, strict=True):
            if outcome.stopped:
                print(f"{case.name} stopped at {level}: {outcome.stopped}", file=sys.stderr)
        hashes = list(dict.fromkeys(digest(each.result) for each in outcomes if not each.stopped))
        if len(hashes) > 1:
            print(f"{case.name} depends on optimisation", file=sys.stderr)
        if hashes:
            yield " ".join([case.fingerprint, *hashes])


@functools.cache
def recorded() -> dict[str, list[str]]:
    return {key: hashes for key, *hashes in map(str.split, PATH.read_text().splitlines())}


def complaint(outcome: Outcome, how: Build) -> str | None:
    hashes = recorded().get(outcome.case.fingerprint)
    if hashes is None:
        return f"has no recording; on a GPU, run `{COMMAND} record`"
    if outcome.stopped:
        return f"stopped with {outcome.stopped}"
    if how.isa == "sass":
        hashes = [hashes[0 if how.optimised else -1]]
    return None if digest(outcome.result) in hashes else "differs from the recording"


def explain(outcome: Outcome, how: Build, problem: str) -> str:
    case = outcome.case
    rows = case.rows(outcome.result) if outcome.result else []
    show = f"{COMMAND} show {case.fingerprint}"
    options = f"--isa={how.isa} --arch={how.arch}" + ("" if how.optimised else " --unoptimised")
    return "\n".join(
        [
            f"{case.name}: {problem}",
            case.source,
            *rows[:: max(1, len(rows) // ROWS_SHOWN)],
            f"All of margay's results: {show} {options}",
            f"The hardware's, to diff: {show} --gpu",
        ]
    )


def failures(outcomes: Iterable[Outcome], how: Build) -> Iterator[str]:
    for outcome in outcomes:
        if problem := complaint(outcome, how):
            yield explain(outcome, how, problem)
