"""What is said about the host's mistakes."""

import signal

import pytest

SOURCE = "programs/calls.cu"


def summary(result):
    return [(f["kind"], f["severity"], f["count"]) for f in result.findings]


@pytest.mark.parametrize(
    ("case", "kind", "also", "says"),
    [
        ("free_twice", "invalid-free", ["free", "malloc"], "which has been freed"),
        ("free_inside", "invalid-free", ["malloc"], "is 8 bytes inside a device allocation"),
        ("free_host", "invalid-free", [], "is a host pointer"),
        ("free_wrongly", "invalid-free", ["malloc"], "is for cudaFree"),
        ("copy_past", "out-of-bounds", ["malloc"], "runs 1 byte past the end"),
        ("fill_past", "out-of-bounds", ["malloc"], "runs 20 bytes past the end"),
        ("copy_freed", "use-after-free", ["free", "malloc"], "cannot read 4 bytes"),
        ("graph_freed", "use-after-free", ["free", "malloc"], "cannot write 100 bytes"),
    ],
)
def test_misuse_of_memory_is_an_error(program, case, kind, also, says):
    result = program.run(case)
    assert (summary(result), result.returncode) == ([(kind, "error", 1)], 3)
    assert program.places(result.findings[0]) == [case, *also]
    assert says in result.stderr


def test_host_use_of_a_device_pointer_is_explained_and_still_crashes(program):
    result = program.run("dereference")
    assert summary(result) == [("invalid-address", "error", 1)]
    assert program.places(result.findings[0]) == ["dereference", "malloc"]
    assert result.returncode in (-signal.SIGSEGV, 128 + signal.SIGSEGV)


def test_failed_launch_that_is_never_read_is_an_error(program):
    result = program.run("launch")
    assert (summary(result), result.returncode) == ([("api-error", "error", 3)], 3)
    assert program.places(result.findings[0]) == ["launch"]
    assert "2048" in result.findings[0]["message"]


def test_failed_launch_hidden_by_a_later_error_is_an_error(program):
    found = summary(program.run("launch_hidden"))
    assert sorted(found) == [("api-error", "error", 3), ("api-error", "warning", 1)]


@pytest.mark.parametrize(("case", "count"), [("launch_read", 3), ("returned", 1)])
def test_failure_that_the_program_is_told_of_is_a_warning(program, case, count):
    result = program.run(case)
    assert (summary(result), result.returncode) == ([("api-error", "warning", count)], 0)


def test_failed_launch_survives_a_crash(program):
    assert summary(program.run("launch_then_crash")) == [("api-error", "warning", 3)]


def test_leaks_are_grouped_by_line_and_only_on_request(program):
    result = program.run("leak", "--check=leak")
    assert summary(result) == [("leak", "error", 1), ("leak", "error", 2)]
    assert [program.places(finding) for finding in result.findings] == [["malloc"], ["leak"]]
    assert program.run("leak").findings == []


@pytest.mark.parametrize(("case", "checks"), [("correct", "all"), ("launch", "none")])
def test_nothing_to_say(program, case, checks):
    result = program.run(case, f"--check={checks}")
    assert (result.returncode, result.stderr, result.findings) == (0, "", [])
