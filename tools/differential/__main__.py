"""Compares margay with what a GPU computed. See docs/hardware-testing.md."""

import argparse
import itertools
import os
import sys
from pathlib import Path

from . import execution, recording
from .build import Build
from .case import Case
from .forms import all_forms
from .programs.program import Program

MARGAY = os.environ.get("MARGAY_TEST_BINARY", Path(__file__).parents[2] / "build/bin/margay")
FAILURES_IN_FULL = 1


def seeds(text: str) -> range:
    first, _, last = text.partition("-")
    return range(int(first), int(last or first) + 1)


def build_of(options: argparse.Namespace) -> Build:
    return Build(options.isa, options.arch, not options.unoptimised)


def check(options: argparse.Namespace) -> int:
    how = build_of(options)
    if options.forms is None and options.programs is None:
        options.forms, options.programs = "", recording.RECORDED_SEEDS
    cases: list[Case] = []
    if options.forms is not None:
        cases += [form for form in all_forms(how.isa == "sass") if options.forms in form.name]
    cases += map(Program.of, options.programs or [])
    cases = list(filter(how.can_hold, cases))
    if not cases:
        sys.exit("no case matches")
    failed = 0
    for failure in recording.failures(execution.run(cases, how, options.margay), how):
        failed += 1
        lines = failure.splitlines()
        print(failure if failed <= FAILURES_IN_FULL else f"{lines[0]}\n  {lines[-2]}", flush=True)
    print(f"{len(cases) - failed} of {len(cases)} agree")
    return 1 if failed else 0


def show(options: argparse.Namespace) -> int:
    cases = itertools.chain(all_forms(), map(Program.of, recording.RECORDED_SEEDS))
    case = next((case for case in cases if options.case in (case.fingerprint, case.name)), None)
    if case is None:
        sys.exit(f"no case has the name or fingerprint {options.case}")
    (outcome,) = execution.run([case], build_of(options), None if options.gpu else options.margay)
    print(case.source, outcome.stopped or "\n".join(case.rows(outcome.result)), sep="\n")
    return 1 if outcome.stopped else 0


def record(_: argparse.Namespace) -> int:
    cases = [*all_forms(), *map(Program.of, recording.RECORDED_SEEDS)]
    lines = list(recording.record(cases))
    recording.PATH.write_text("\n".join(lines) + "\n")
    return 0 if len(lines) == len(cases) else 1


def main() -> int:
    running = argparse.ArgumentParser(add_help=False)
    running.add_argument("--isa", choices=["ptx", "sass"], default="sass")
    running.add_argument("--arch", type=int, default=90, help="such as 75 or 120")
    running.add_argument("--unoptimised", action="store_true", help="assemble with ptxas -O0")
    running.add_argument("--margay", type=lambda path: Path(path).resolve(), default=str(MARGAY))

    parser = argparse.ArgumentParser(recording.COMMAND, description=__doc__)
    commands = parser.add_subparsers(required=True)
    command = commands.add_parser("check", parents=[running], help="run margay on recorded cases")
    command.add_argument("--forms", nargs="?", const="", metavar="TEXT", help="those with TEXT")
    command.add_argument("--programs", type=seeds, metavar="FIRST-LAST")
    command.set_defaults(run=check)
    command = commands.add_parser("show", parents=[running], help="print a case and its results")
    command.add_argument("case", help="a name, such as program_7, or a fingerprint")
    command.add_argument("--gpu", action="store_true", help="run on the GPU, not in margay")
    command.set_defaults(run=show)
    commands.add_parser("record", help="record every case on an sm_90 GPU").set_defaults(run=record)

    options = parser.parse_args()
    return int(options.run(options))


if __name__ == "__main__":
    sys.exit(main())
