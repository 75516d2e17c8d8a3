"""Fixtures that run real gdb under margay."""

import os
from pathlib import Path

import pytest

PROMPT = "(gdb) "
QUIET = ["-q", "-nx", "-iex", "set width 0", "-iex", "set height 0", "-iex", "set confirm off"]
QUIET += ["-iex", "set debug-file-directory"]  # Reading libc's takes a third of each test.
DEPS = Path(os.environ.get("MARGAY_DEPS", Path(__file__).parents[2] / ".deps"))
NEW_GDB = Path(os.environ.get("MARGAY_TEST_NEW_GDB", DEPS / "gdb" / "bin"))


@pytest.fixture
def new_gdb():
    """The environment that makes margay use the newest gdb instead of the system's."""
    if not (NEW_GDB / "gdb").exists():
        pytest.skip(f"there is no newer gdb in {NEW_GDB}")
    return {"PATH": f"{NEW_GDB}{os.pathsep}{os.environ['PATH']}"}


@pytest.fixture(params=["system-gdb", "new-gdb"])
def each_gdb(request):
    """Runs the test with both. Its value is an environment."""
    return request.getfixturevalue("new_gdb") if request.param == "new-gdb" else {}


@pytest.fixture
def gdb_batch(margay):
    """gdb_batch(program, *commands) returns all that gdb and the program print."""

    def run(program, *commands, args=(), options=(), env=None):
        script = [word for command in commands for word in ("-ex", command)]
        words = [*options, "--", *QUIET, "-batch", *script, "--args", program, *args]
        return margay.spawn("gdb", *words, env=env).read().replace("\r\n", "\n")

    return run


class Session:
    """gdb at a terminal. Calling it gives a command and returns the output."""

    def __init__(self, terminal):
        self.terminal = terminal
        self.wait()

    def send(self, command):
        self.terminal.sendline(command)
        self.terminal.expect_exact("\n")

    def wait(self):
        self.terminal.expect_exact(PROMPT)
        return self.terminal.before.replace("\r\n", "\n")

    def __call__(self, command):
        self.send(command)
        return self.wait()

    def value(self, expression):
        return self(f"output {expression}").strip()

    def line(self):
        return int(self("python print(gdb.selected_frame().find_sal().line)"))

    def focus(self):
        return self("cuda block thread").strip()


@pytest.fixture
def gdb(margay):
    """gdb(program) starts an interactive Session."""

    def start(program, args=(), options=(), env=None):
        words = [*options, "--", *QUIET, "--args", program, *args]
        return Session(margay.spawn("gdb", *words, env=env, timeout=60))

    return start


@pytest.fixture
def mixed(nvcc):
    return nvcc("programs/mixed.cu")


@pytest.fixture
def matmul(nvcc):
    return nvcc("programs/tiled_matmul.cu")


@pytest.fixture
def line_of():
    """line_of("call") is the line of mixed.cu that ends in that comment."""
    lines = (Path(__file__).parent / "programs" / "mixed.cu").read_text().splitlines()
    return lambda mark: next(n for n, line in enumerate(lines, 1) if line.endswith(f"// {mark}"))
