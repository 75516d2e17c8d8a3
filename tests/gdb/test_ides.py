"""Whole sessions, as an IDE holds them."""

import itertools
import json
import os
import re
import select
import subprocess

import pytest


@pytest.fixture
def start(margay):
    """Starts margay-gdb on pipes. `timeout` ends it, and so any read, if the test hangs."""
    processes = []

    def start_with(interpreter, env):
        command = ["timeout", "60", margay.path.with_name("margay-gdb"), "-nx", "-q", interpreter]
        pipe = subprocess.PIPE
        processes.append(subprocess.Popen(command, stdin=pipe, stdout=pipe, env=os.environ | env))
        return processes[-1]

    yield start_with
    for process in processes:
        process.terminate()
        process.communicate()


class Mi:
    def __init__(self, process):
        self.process = process

    def until(self, prefix):
        for line in self.process.stdout:
            if line.startswith(prefix):
                return line.decode()
        raise EOFError(prefix)

    def __call__(self, command):
        self.process.stdin.write(f"7{command}\n".encode())
        self.process.stdin.flush()
        result = self.until(b"7^")
        return self.until(b"*stopped") if result.startswith("7^running") else result[1:]


def test_a_session_over_mi(start, matmul, each_gdb):
    mi = Mi(start("--interpreter=mi", each_gdb))
    screen, terminal = os.openpty()
    mi(f"-inferior-tty-set {os.ttyname(terminal)}")
    mi(f"-file-exec-and-symbols {matmul}")
    mi("-exec-arguments 32")
    assert mi('-break-insert -f -c "row == 17 && col == 3" tiled_matmul.cu:26').startswith("^done")
    assert re.search(r'"breakpoint-hit".*func="matmul<16>".*line="26"', mi("-exec-run"))

    assert re.search(
        r'InfoCudaDevicesTable=.*body=\[\{current="\*".*,name=".*,sm_type="sm_90"',
        mi("-cuda-info-devices"),
    )
    assert 'gridDim="(2,2,1)",blockDim="(16,16,1)"' in mi("-cuda-info-kernels")
    assert mi("-cuda-focus-query block thread") == (
        '^done,CudaFocus={blockIdx="(0,1,0)",threadIdx="(3,1,0)"}\n'
    )
    assert re.match(
        r'\^done,CudaFocus=\{device="0",sm="\d+",warp="0",lane="1",kernel="0",grid="1",'
        r'blockIdx="\(0,1,0\)",threadIdx="\(1,0,0\)"\},frame=\{.*line="26"',
        mi("-cuda-focus-switch thread 1,0,0"),
    )
    assert "Invalid coordinates" in mi("-cuda-focus-switch thread 99")
    assert mi("cuda block (0,1,0) thread (2,0,0)").startswith("^done")  # As Nsight switches.
    assert 'name="col",value="2"' in mi("-stack-list-variables --all-values")

    assert 'func="element"' in mi("-exec-step")
    assert re.search(r'level="0".*"element".*level="1".*"matmul<16>"', mi("-stack-list-frames"))
    assert f'return-value="{16 * 32 % 7 + 2}"' in mi("-exec-finish")
    assert 'line="27"' in mi("-exec-next")
    assert 'value="2"' in mi("-data-evaluate-expression threadIdx.x")
    mi("-break-delete 1")
    assert "exited-normally" in mi("-exec-continue")
    assert select.select([screen], [], [], 0)[0]
    assert os.read(screen, 100) == b"ok\r\n"


def test_an_asynchronous_ide_pauses_a_kernel(start, mixed, each_gdb):
    mi = Mi(start("--interpreter=mi", each_gdb))
    for command in (
        "-gdb-set mi-async on",
        f"-file-exec-and-symbols {mixed}",
        "-exec-arguments for-ever",
        "-break-insert -t count_for_ever",
    ):
        assert mi(command).startswith("^done")
    mi("-exec-run")
    mi.process.stdin.write(b"-exec-continue\n")
    mi("-exec-interrupt")
    assert re.search(r'"SIGINT".*func="count_for_ever"', mi.until(b"*stopped"))


class Dap:
    def __init__(self, process):
        self.process = process
        self.numbers = itertools.count(1)
        self.unread = []
        self.output = ""

    def send(self, command, **arguments):
        request = {"seq": next(self.numbers), "type": "request", "command": command}
        body = json.dumps(request | {"arguments": arguments}).encode()
        self.process.stdin.write(b"Content-Length: %d\r\n\r\n%s" % (len(body), body))
        self.process.stdin.flush()
        return request["seq"]

    def wait(self, key, value):
        while not (found := [message for message in self.unread if message.get(key) == value]):
            length = int(self.process.stdout.readline().removeprefix(b"Content-Length:"))
            self.unread.append(json.loads(self.process.stdout.read(2 + length)))
            if self.unread[-1].get("event") == "output":
                self.output += self.unread[-1]["body"]["output"]
        self.unread.remove(found[0])
        assert found[0].get("success", True), found[0]
        return found[0].get("body")

    def __call__(self, command, **arguments):
        return self.wait("request_seq", self.send(command, **arguments))

    def frames(self, thread):
        return self("stackTrace", threadId=thread)["stackFrames"]

    def variables(self, frame):
        scopes = self("scopes", frameId=frame["id"])["scopes"]
        return {
            variable["name"]: variable["value"]
            for scope in scopes
            if scope["name"] in ("Arguments", "Locals")
            for variable in self("variables", variablesReference=scope["variablesReference"])[
                "variables"
            ]
        }


def test_a_session_over_dap(start, matmul, new_gdb):
    dap = Dap(start("--interpreter=dap", new_gdb))
    dap("initialize", adapterID="gdb")
    launch = dap.send("launch", program=str(matmul), args=["32"], env={"ONLY": "this"})
    source = {"path": str(matmul.with_suffix(".cu"))}
    dap(
        "setBreakpoints", source=source, breakpoints=[{"line": 26, "condition": "row * 0.5 == 8.5"}]
    )
    dap("configurationDone")
    dap.wait("request_seq", launch)

    stop = dap.wait("event", "stopped")
    thread = stop["threadId"]
    [kernel] = dap.frames(thread)
    assert (stop["reason"], kernel["name"], kernel["line"]) == ("breakpoint", "matmul<16>", 26)
    assert dap.variables(kernel)["row"] == "17"

    dap("setBreakpoints", source=source, breakpoints=[])
    dap("evaluate", expression="cuda thread (4,0,0)", context="repl")
    dap("stepIn", threadId=thread)
    dap.wait("event", "stopped")
    callee, caller = dap.frames(thread)
    assert (callee["name"], dap.variables(callee)["col"]) == ("element", "4")
    assert dap("evaluate", expression="row", frameId=caller["id"])["result"] == "16"
    [instruction] = dap(
        "disassemble", memoryReference=callee["instructionPointerReference"], instructionCount=1
    )["instructions"]
    assert "%r" in instruction["instruction"]

    for request in ("stepOut", "next"):
        dap(request, threadId=thread)
        dap.wait("event", "stopped")
    assert dap.frames(thread)[0]["line"] == 27
    dap("continue", threadId=thread)
    assert dap.wait("event", "exited")["exitCode"] == 0
    while "ok\n" not in dap.output:
        dap.wait("event", "output")
