from pathlib import Path

import pytest


class Program:
    """A program of many cases, whose interesting lines end in `// @label`."""

    def __init__(self, source, binary, margay):
        self.source, self.binary, self.margay = source, binary, margay
        lines = source.read_text().splitlines()
        self.labels = {
            n: line.split("// @")[1] for n, line in enumerate(lines, 1) if "// @" in line
        }

    def run(self, case, *options):
        return self.margay.run(self.binary, "--isa=ptx", *options, args=[case])

    def places(self, finding):
        """The labels of the lines that a finding names, in its order."""
        own = [p["line"] for p in finding["locations"] if Path(p["file"]).name == self.source.name]
        return [self.labels[line] for line in own if line in self.labels]


@pytest.fixture
def program(request, nvcc, margay):
    """The one that the test module names as SOURCE."""
    source = request.module.SOURCE
    return Program(request.path.parent / source, nvcc(source), margay)
