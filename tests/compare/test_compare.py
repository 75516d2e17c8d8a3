import json
from pathlib import Path

import pytest

SOURCE = Path(__file__).with_name("versions.cu").read_text().splitlines()


@pytest.fixture
def compare(nvcc, margay):
    def run(kernel):
        result = margay("compare", f"--kernel={kernel}", "--report=r.json", nvcc("versions.cu"))
        result.report = json.loads((margay.folder / "r.json").read_text())
        # Each kernel takes effect once, and with the machine code's results.
        assert result.stdout == "launch 1\nlaunch 2\n252\n40000040\n"
        return result

    return run


def test_kernels_that_agree_share_their_variables(compare):
    result = compare("same")
    assert (result.returncode, result.findings) == (0, [])
    assert result.stderr == "margay: same(int*): PTX and SASS agree in 2 launches\n"


def test_a_fused_multiply_add_is_only_rounding(compare):
    result = compare("fused")
    assert result.returncode == 0
    assert [finding["severity"] for finding in result.findings] == ["warning"]
    assert "differ only in rounding in 1 launch" in result.stderr


@pytest.mark.parametrize(
    ("kernel", "label", "block", "thread", "values"),
    [
        ("off_by_one", "integer", 1, 5, "1073741861 (0x40000025) and SASS 1073741862 (0x40000026)"),
        ("wrong_float", "float", 0, 5, "6.25 (0x40c80000) and SASS 7.5 (0x40f00000)"),
        ("extra_store", "extra", 0, 3, "64 (0x40) and SASS 9 (0x9)"),
    ],
)
def test_a_real_difference_names_its_first_store(compare, kernel, label, block, thread, values):
    result = compare(kernel)
    assert result.returncode == 3
    [finding] = result.findings
    assert (finding["kind"], finding["block"][0], finding["thread"][0]) == (
        "mismatch",
        block,
        thread,
    )
    assert SOURCE[finding["locations"][0]["line"] - 1].endswith(f"// {label}")
    assert f"PTX leaves {values}" in finding["message"]


@pytest.mark.parametrize(
    ("kernel", "reason"),
    [("allocates", "it calls malloc or free"), ("timed", "it reads the clock")],
)
def test_says_what_it_could_not_compare(compare, kernel, reason):
    result = compare(kernel)
    assert result.returncode == 0
    assert f"were not compared in 1 launch, as {reason}" in result.stderr
