"""margay computes what an H100 did. docs/hardware-testing.md says how to look into a failure."""

import pytest

from tools.differential import execution, recording
from tools.differential.build import Build
from tools.differential.case import digest
from tools.differential.execution import Outcome
from tools.differential.forms import Form, all_forms
from tools.differential.programs.program import Program

PTX, SASS = Build("ptx"), Build("sass")
OTHER_BUILDS = [Build(optimised=False), *(Build(arch=n) for n in (75, 80, 86, 89, 100, 120))]


def check(cases, how, margay):
    outcomes = list(execution.run(list(filter(how.can_hold, cases)), how, margay.path))
    failures = list(recording.failures(outcomes, how))
    names = "\n".join(failure.partition("\n")[0] for failure in failures)
    assert outcomes
    assert not failures, f"{failures[0]}\n\n{len(failures)} of {len(outcomes)} failed:\n{names}"


@pytest.mark.parametrize("how", [PTX, SASS], ids=str)
def test_instruction_forms(margay, how):
    check(all_forms(how.isa == "sass"), how, margay)


@pytest.mark.parametrize(("how", "count"), [(PTX, 300), (SASS, 100)], ids=str)
def test_random_programs(margay, how, count):
    check(map(Program.of, range(count)), how, margay)


def test_lanes_that_call_at_different_times_are_in_step_after_a_warpsync(margay):
    check([Program.of(484)], SASS, margay)


@pytest.mark.parametrize("how", OTHER_BUILDS, ids=str)
def test_random_programs_in_other_machine_code(margay, how):
    check(map(Program.of, range(15)), how, margay)


def test_every_case_is_recorded_and_nothing_else():
    cases = [*all_forms(), *map(Program.of, recording.RECORDED_SEEDS)]
    assert list(recording.recorded()) == [case.fingerprint for case in cases]


def test_a_wrong_bit_is_reported_with_the_way_to_find_it(margay):
    form = Form.of("add.u32 =u32,$u32,$u32")
    (outcome,) = execution.run([form], PTX, margay.path)
    assert recording.recorded()[form.fingerprint] == [digest(outcome.result)]
    assert form.rows(outcome.result)[32 * 2 + 3] == "67: 3 2 -> 5"

    (failure,) = recording.failures([Outcome(form, b"\1" + outcome.result[1:])], PTX)
    assert "add.u32 d0,a0,a1;" in failure
    assert "\n0: 0 0 -> 1\n" in failure
    assert f"show {form.fingerprint} --gpu" in failure


def test_a_case_that_stops_margay_does_not_hide_the_next(margay):
    forms = [Form.of("trap; mov.b32 =b32,1"), Form.of("add.u32 =u32,$u32,$u32")]
    stopped, finished = execution.run(forms, PTX, margay.path)
    assert "trap" in stopped.stopped
    assert recording.complaint(finished, PTX) is None
