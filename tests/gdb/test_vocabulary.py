"""cuda-gdb's commands, with the layouts that it prints on an H100."""

import re

import pytest

INVALID = "Invalid coordinates requested. CUDA focus unchanged."


@pytest.fixture
def g(gdb, matmul):
    session = gdb(matmul)
    session("break 26")
    session("run")
    return session


def words(text):
    return [re.sub(r"0x[0-9a-f]{16}\b", "PC", line).split() for line in text.splitlines()]


def test_the_focus_is_printed_and_switched(g):
    assert g("cuda kernel block thread") == "kernel 0, block (0,0,0), thread (0,0,0)\n"
    assert re.fullmatch(r"device 0, sm \d+, warp 0, lane 0\n", g("cuda device sm warp lane"))
    assert "thread (7,0,0), device 0" in g("cuda lane 7")
    assert g.value("tx") == "7"
    g("cuda warp 3")
    assert g.focus() == "block (0,0,0), thread (7,6,0)"
    g("cuda thread 2")
    assert g.focus() == "block (0,0,0), thread (2,6,0)"

    for command in (
        "block (8,0,0)",
        "thread (16,0,0)",
        "lane 32",
        "warp 8",
        "kernel 1",
        "device 1",
    ):
        assert INVALID in g(f"cuda {command}")
    assert "not a coordinate" in g("cuda block north")
    assert "Too many" in g("cuda thread (1,2,3,4)")
    assert g.focus() == "block (0,0,0), thread (2,6,0)"


def test_a_block_that_has_not_started_can_be_stepped(g):
    assert "block (7,6,0), thread (5,6,0)" in g("cuda block (7,6,0) thread (5,6,0)")
    g("advance 25")
    assert (g.value("row"), g.value("col")) == (str(6 * 16 + 6), str(7 * 16 + 5))
    g("delete")
    g("break 33 if blockIdx.x == 3")
    g("continue")
    assert "block (0,0,0) has finished" in g("cuda block (0,0,0)")
    g("delete")
    assert "ok\n" in g("continue")


def test_tables(g):
    assert words(g("info cuda blocks")) == [
        ["BlockIdx", "To", "BlockIdx", "Count", "State"],
        ["Kernel", "0"],
        ["*", "(0,0,0)", "(0,0,0)", "1", "running"],
        ["(1,0,0)", "(7,7,0)", "63", "pending"],
    ]
    threads = g("info cuda threads")
    assert threads.startswith(
        "  BlockIdx ThreadIdx To BlockIdx ThreadIdx Count                 PC "
    )
    assert words(threads)[2:3] == words(
        "* (0,0,0) (0,0,0) (0,0,0) (15,1,0) 32 PC tiled_matmul.cu 26"
    )
    assert sum(int(row[-4]) for row in words(threads)[2:]) == 128 * 128
    assert words(g("info cuda threads block (1,2,0) thread (5,6,0)"))[2:] == words(
        "(1,2,0) (5,6,0) (1,2,0) (5,6,0) 1 PC tiled_matmul.cu 18"
    )

    warps = g("info cuda warps").splitlines()
    assert warps[0] == (
        "  Wp Active Lanes Mask Divergent Lanes Mask          Active PC Kernel BlockIdx"
        " First Active ThreadIdx"
    )
    assert words(warps[2]) == words("* 0 0xffffffff 0x00000000 PC 0 (0,0,0) (0,0,0)")
    assert len(warps) == 2 + 8

    g("cuda lane 6")
    lanes = words(g("info cuda lanes"))
    assert (lanes[0], len(lanes)) == (["Ln", "State", "PC", "ThreadIdx", "Exception"], 2 + 32)
    assert lanes[2 + 6] == ["*", "6", "active", "PC", "(6,0,0)", "None"]
    assert re.search(r"\* +\d+ +0x00000000000000ff\n", g("info cuda sms"))
    assert re.search(r"\* +0 .* sm_90 +132 +64 +32 ", g("info cuda devices"))


def test_barriers_show_who_waits(g):
    assert g("info cuda barriers") == "No CUDA barriers.\n"
    g("continue")
    assert words(g("info cuda barriers"))[2:] == words(
        "(0,0,0) 0 0 0xffffffff 224 PC tiled_matmul.cu 28"
    )


def test_with_no_kernel(gdb_batch, matmul):
    commands = ["info cuda kernels", "cuda thread 1"]
    output = gdb_batch(matmul, *commands, "break 55", "run", *commands)
    assert output.count("No CUDA kernels.\nFocus not set on any active CUDA kernel.\n") == 2


def test_kernel_events(gdb_batch, matmul):
    # gdb prints an event a letter at a time, so the program's output could land inside it.
    output = gdb_batch(matmul, "set cuda kernel_events application", *["run > /dev/null"] * 2)
    events = re.findall(
        r"\[(\w+) of CUDA Kernel 0 \(matmul<16><<<\(8,8,1\),\(16,16,1\)>>>\)", output
    )
    assert events == ["Launch", "Termination"] * 2
