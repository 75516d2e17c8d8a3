import pytest

ATTACH_TO_SECOND = """{
\tocelot: "ocelot",
\ttrace: {
\t\tdatabase: "traces/database.trace",
\t\tmemoryChecker: { enabled: False, checkInitialization: False },
\t\tdebugger: {
\t\t\tenabled:      True,
\t\t\tkernelFilter: "_Z6secondPi",
\t\t\talwaysAttach: False,
\t\t},
\t},
\texecutive: { devices: [ emulated ], workerThreadLimit: 8 }
}
"""


@pytest.fixture
def run_with(margay, nvcc, tmp_path):
    def run(text, *options):
        (tmp_path / "configure.ocelot").write_bytes(text.encode())
        return margay.run(nvcc("two_kernels.cu"), *options, input="continue\n" * 2)

    return run


@pytest.mark.parametrize(
    "text",
    [
        ATTACH_TO_SECOND,
        "\ufeff" + ATTACH_TO_SECOND.replace("\n", "\r\n"),
        ATTACH_TO_SECOND.replace(" ", "").replace(",\n", "\n"),
        ATTACH_TO_SECOND.replace("\n", " // a comment\n").replace('"', "'"),
        ATTACH_TO_SECOND.strip()[1:-1],
    ],
    ids=["as written", "from Windows", "no spaces or commas", "comments", "no outer braces"],
)
def test_debugger_attaches_to_the_filtered_kernel(run_with, text):
    result = run_with(text)
    assert result.returncode == 0
    assert "second" in result.stdout + result.stderr
    assert "first" not in result.stdout + result.stderr
    notes = [line for line in result.stderr.splitlines() if "configure.ocelot" in line]
    assert len(notes) == 1
    assert notes[0].endswith(": ocelot, database, executive")


def test_always_attach_stops_at_every_kernel(run_with):
    result = run_with(ATTACH_TO_SECOND.replace("alwaysAttach: False", "alwaysAttach: true"))
    assert "first(int*)" in result.stdout + result.stderr
    assert "second(int*)" in result.stdout + result.stderr


def test_command_line_wins(run_with):
    text = "trace: { memoryChecker: { enabled: false } }"
    assert run_with(text).findings == []
    assert run_with(text, "--check=memory").findings[0]["kind"] == "out-of-bounds"


def test_filter_of_a_debugger_that_is_off_hides_no_bug(run_with):
    result = run_with('trace: { debugger: { enabled: false, kernelFilter: "first" } }')
    assert result.findings[0]["kind"] == "out-of-bounds"


def test_check_that_this_version_lacks_is_named(run_with):
    assert "no race check" in run_with("trace: { raceDetector: { enabled: true } }").stderr


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("trace: {\n debugger: {\n enabled: maybe } }", ":3: trace.debugger.enabled must be true"),
        ("{\n trace {\n}}", ":2: expected ':' after 'trace'"),
        ("{\n trace: {\n}", ":3: the bracket opened on line 1 is not closed"),
        ('a: 1\nb: "open\n', ":2: a quote is not closed"),
        ('debugger: { enabled: true,\n kernelFilter: "(" }', ":2: the kernel filter '('"),
        ("a: " + "[" * 100_000, ":1: brackets are nested too deeply"),
    ],
    ids=["value", "colon", "bracket", "quote", "filter", "depth"],
)
def test_mistake_is_named_with_its_line(run_with, text, message):
    result = run_with(text)
    assert result.returncode == 125
    assert f"configure.ocelot{message}" in result.stderr
