from pathlib import Path

BLUR = Path(__file__).parents[2] / "examples" / "blur.cu"


def test_the_demos_bug_is_found(margay, nvcc):
    result = margay.run(nvcc(BLUR, "-g", "-lineinfo"))
    [finding] = result.findings
    assert (result.returncode, finding["kind"]) == (3, "out-of-bounds")
    # Pixel 999 is the last of 1000, in blocks of 256.
    assert (finding["block"], finding["thread"]) == ([3, 0, 0], [231, 0, 0])
    assert "pixels[i + 1]" in BLUR.read_text().splitlines()[finding["locations"][0]["line"] - 1]
