"""Fixtures that drive `margay debug` with command scripts."""

import re
from dataclasses import dataclass
from pathlib import Path

import pytest

HERE = Path(__file__).parent
SEPARATOR = "~~~~"


@dataclass
class Transcript:
    """Indexing gives what one command printed, the stop that followed it included."""

    opening: str
    replies: list[str]
    stdout: str
    stderr: str
    returncode: int

    def __getitem__(self, index):
        return self.replies[index]

    def stops(self, heading):
        """(block x, thread x) for each stop with that heading."""
        pattern = rf"^{heading}: block \((\d+),0,0\), thread \((\d+),0,0\)"
        return [(int(b), int(t)) for b, t in re.findall(pattern, self.stdout, re.MULTILINE)]

    def numbers(self, label):
        """What the program printed after the label."""
        return [int(n) for n in re.search(rf"^{label} (.*)", self.stdout, re.MULTILINE)[1].split()]


@pytest.fixture
def debug(margay):
    def run(program, *commands, options=(), args=(), errors=False):
        script = "".join(f"echo {SEPARATOR}\n{command}\n" for command in commands)
        script += f"echo {SEPARATOR}\n"
        result = margay("debug", *options, program, *args, input=script)
        assert errors or (result.returncode, result.stderr) == (0, ""), result.stdout
        opening, *replies = result.stdout.split(SEPARATOR + "\n")
        return Transcript(opening, replies, result.stdout, result.stderr, result.returncode)

    return run


@pytest.fixture(scope="session")
def line():
    """line("fill") is "spaces.cu:25": the line whose comment is that."""
    return {
        match[1]: f"{source.name}:{number}"
        for source in HERE.glob("*.cu")
        for number, text in enumerate(source.read_text().splitlines(), 1)
        if (match := re.search(r"\S +// (.*)", text))
    }.__getitem__


@pytest.fixture(scope="module")
def sequence(nvcc):
    return nvcc("sequence.cu")


@pytest.fixture(scope="module")
def spaces(nvcc):
    return nvcc("spaces.cu")


@pytest.fixture(scope="session")
def mirrored():
    """What spaces.cu computes in its last launch."""
    return [
        sum(range(t % 3 + 1)) + 2 * (2000 + 100 * block + 63 - t + t % 4) + 2 * (t % 4 != 1)
        for block in range(3)
        for t in range(64)
    ]
