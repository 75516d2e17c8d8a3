"""Asynchronous copies and mbarriers. tests/conformance/async_*.cu compare them with hardware."""

import json
import os
from pathlib import Path

import pytest

HERE = Path(__file__).parent
MISTAKES = (HERE / "mistakes.cu").read_text().splitlines()
ISAS = pytest.mark.parametrize("isa", ["--isa=ptx", "--isa=sass"])

# Thrust is slow to compile. For more: MARGAY_TEST_ARCHS="sm_80 sm_86 sm_89 sm_100 sm_120".
ARCHS = pytest.mark.parametrize("arch", os.environ.get("MARGAY_TEST_ARCHS", "sm_90").split())


def line_of(label):
    return next(n for n, line in enumerate(MISTAKES, 2) if line.endswith(f"// @{label}"))


@ISAS
@ARCHS
def test_thrust_pipelines_and_barriers_agree_with_the_host(nvcc, margay, arch, isa):
    result = margay.run(nvcc("libraries.cu", f"-arch={arch}"), isa, f"--arch={arch}")
    assert (result.returncode, result.stderr) == (0, "")
    assert [line.split(": ")[1] for line in result.stdout.splitlines()] == ["ok"] * 9, result.stdout


@ARCHS
def test_each_form_in_machine_code(nvcc, margay, arch):
    source = HERE.parent / "conformance" / "async_forms.cu"
    result = margay.run(nvcc(source, f"-arch={arch}"), "--isa=sass", f"--arch={arch}")
    recorded = source.with_suffix(".expected").read_text().splitlines()
    expected = recorded[:3] if arch.startswith("sm_8") else recorded
    assert result.stdout.splitlines() == expected, result.stderr


@ISAS
def test_a_group_arrives_only_at_the_wait_that_covers_it(nvcc, margay, isa):
    result = margay.run(nvcc("mistakes.cu"), isa, args=["groups"])
    assert result.stdout.split() == ["0000", "1000", "1230", "1234"], result.stderr


@ISAS
def test_a_bulk_copy_arrives_at_its_wait_or_as_the_block_ends(nvcc, margay, isa):
    result = margay.run(nvcc("mistakes.cu"), isa, args=["bulk"])
    assert result.stdout == "0 3\n3\n", result.stderr


@ISAS
@pytest.mark.parametrize(
    ("case", "kind", "label", "thread", "says"),
    [
        ("source_past", "out-of-bounds", "small", 5, "read of 8 bytes"),
        ("source_misaligned", "misaligned", "small", 5, "must be a multiple of 8"),
        ("target_past", "out-of-bounds", "small", 5, "write of 8 bytes at shared address"),
        ("bulk_past", "out-of-bounds", "bulk", 0, "just past the end of a device allocation of 32"),
        ("bulk_misaligned", "misaligned", "bulk", 0, "must be a multiple of 16"),
        ("arrivals", "barrier", "arrive", 0, "awaits 1 more in this phase, and gets 2"),
    ],
)
def test_a_fault_is_reported_where_it_is_issued(nvcc, margay, isa, case, kind, label, thread, says):
    result = margay.run(nvcc("mistakes.cu"), isa, args=[case])
    (finding,) = result.findings
    assert (finding["kind"], finding["thread"]) == (kind, [thread, 0, 0])
    assert finding["locations"][0]["line"] == line_of(label)
    assert says in result.stderr


def test_a_bulk_copy_of_an_odd_size_is_a_fault(nvcc, margay):
    result = margay.run(nvcc("mistakes.cu"), "--isa=ptx", args=["bulk_size"])
    assert [finding["kind"] for finding in result.findings] == ["misaligned"]
    assert "a bulk copy of 20 bytes" in result.stderr


@pytest.mark.parametrize(
    ("case", "isa", "name"),
    [
        ("multicast", "ptx", ".multicast::cluster"),
        ("multicast", "sass", ".MULTICAST"),
        ("tensor", "ptx", "cp.async.bulk.tensor"),
        ("tensor", "sass", "UTMALDG"),
    ],
)
def test_what_is_not_modelled_stops_by_name(nvcc, margay, case, isa, name):
    result = margay.run(nvcc("mistakes.cu"), f"--isa={isa}", args=[case])
    assert result.returncode == 125
    assert name in result.stderr


def test_a_trace_shows_the_accesses_at_the_wait(nvcc, margay):
    options = ["--isa=ptx", "--instructions", "--format=jsonl", "-o", "out.jsonl"]
    margay("trace", *options, nvcc("mistakes.cu"), "groups")
    records = map(json.loads, (margay.folder / "out.jsonl").read_text().splitlines())
    copies = [r for r in records if r.get("text", "").startswith("cp.async") and r.get("accesses")]
    assert all("wait" in record["text"] for record in copies)
    kinds = [[access["kind"] for access in record["accesses"]] for record in copies]
    assert kinds == [["read", "write"], ["read", "write"] * 2, ["read", "write"]]
