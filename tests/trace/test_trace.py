import json
import re
from pathlib import Path

import pytest

SOURCE = Path(__file__).with_name("lanes.cu").read_text().splitlines()
ISAS = pytest.mark.parametrize("isa", ["ptx", "sass"])


def line_of(label):
    return next(n for n, line in enumerate(SOURCE, 1) if line.endswith(f"// {label}"))


@pytest.fixture
def trace(nvcc, margay):
    """Returns the records, and the address of the program's buffer."""

    def run(*options):
        result = margay("trace", "--format=jsonl", "-o", "out.jsonl", *options, nvcc("lanes.cu"))
        assert (result.returncode, result.stderr) == (0, "")
        lines = (margay.folder / "out.jsonl").read_text().splitlines()
        return [json.loads(line) for line in lines], int(result.stdout, 16)

    return run


def stores(records):
    return [r for r in records if any(a["kind"] == "write" for a in r.get("accesses", []))]


def written(records):
    return [
        [int(v, 16) for v in values] for r in records for values in r.get("writes", {}).values()
    ]


def test_lists_launches_copies_and_fills_in_order(trace):
    records, buffer = trace()
    assert [r.get("api") or r["kernel"].partition("(")[0] for r in records] == [
        *["cudaMemset", "fill", "odd_lanes", "fill", "swap_halves", "cudaMemcpy"]
    ]
    assert (records[0]["to"], records[0]["bytes"], records[0]["value"]) == (hex(buffer), 768, 0xAB)
    assert (records[1]["grid"], records[1]["block"]) == ([3, 1, 1], [64, 1, 1])


@ISAS
def test_shows_the_values_and_addresses_of_one_warp(trace, isa):
    records, buffer = trace(f"--isa={isa}", "--kernel=fill", "--launch=1", "--block=2", "--warp=1")
    assert records[0]["isa"] == isa
    assert {(tuple(r["block"]), r["warp"]) for r in records[1:]} == {((2, 0, 0), 1)}
    assert [r["index"] for r in records[1:]] == list(range(len(records) - 1))
    threads = range(160, 192)
    assert [i * 3 + 1000 for i in threads] in written(records)
    [store] = stores(records)
    assert store["line"] == line_of("store")
    assert store["accesses"][0]["addresses"] == [hex(buffer + 4 * i) for i in threads]


@ISAS
def test_masks_hold_only_the_lanes_that_ran(trace, isa):
    [store] = stores(trace(f"--isa={isa}", "--kernel=odd_lanes", "--instructions")[0])
    assert (store["mask"], store["line"]) == ("0xaaaaaaaa", line_of("odd"))


def test_a_shuffle_that_waits_shows_the_value_that_it_gets(trace):
    records, _ = trace("--isa=ptx", "--kernel=swap_halves", "--instructions")
    low = [r for r in records if "shfl" in r.get("text", "") and r["mask"] == "0xffff"]
    assert [20 * 3 + 1000 + 1] * 16 in written(low)


@ISAS
def test_has_a_line_for_every_instruction_counted(trace, margay, isa):
    records, _ = trace(f"--isa={isa}", "--instructions", "--report=report.json")
    stats = json.loads((margay.folder / "report.json").read_text())["stats"]
    assert sum(r["type"] == "instruction" for r in records) == stats["warp_instructions"]


def test_text_shortens_regular_values(nvcc, margay):
    result = margay("trace", "--isa=ptx", "--launch=1", "--block=0", "--warp=0", nvcc("lanes.cu"))
    assert "launch 1: fill(unsigned int*) <<<(3,1,1), (64,1,1), 0>>> on stream 0" in result.stdout
    place = rf"  \(0,0,0\) w0 ffffffff lanes.cu:{line_of('store')} \(\d+\) "
    assert re.search(place + r"mad.*\| %r\d+ = 3e8\+3\n", result.stdout)
    assert re.search(place + r"st.*\| write 4 global [0-9a-f]+\+4\n", result.stdout)


@pytest.mark.parametrize(
    ("option", "cause"),
    [
        ("--warp=32", "from 0 to 31"),
        ("--block=1,2,3,4", "three coordinates"),
        ("--format=xml", "text or jsonl"),
        ("-o=missing/trace", "No such file"),
        ("-o=/dev/full", "No space left"),
    ],
)
def test_refuses_by_cause(nvcc, margay, option, cause):
    result = margay("trace", option, nvcc("lanes.cu"))
    assert result.returncode == 125
    assert cause in result.stderr
