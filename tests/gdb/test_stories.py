"""Three complaints about debugging kernels, each put to gdb as its author would."""

import re

import pytest


def test_a_kernel_line_stops_in_the_kernel_and_not_in_its_host_stub(gdb, matmul, each_gdb):
    g = gdb(matmul, env=each_gdb)
    g("break 26")
    stop = g("run")
    assert re.search(
        r"Switching focus to CUDA kernel 0, grid 1, block \(0,0,0\), thread \(0,", stop
    )
    assert re.search(r"Breakpoint 1(\.\d)?, matmul<16> \(a=.*tiled_matmul.cu:26\n26\t", stop)
    assert re.search(
        r"\* +0 +- +0 +1 Active 0x\w+ \(8,8,1\) \(16,16,1\) matmul<16>\(a=\.\.\., b=\.\.\., c=",
        g("info cuda kernels"),
    )
    assert "was launched from main at tiled_matmul.cu:52" in g("bt")
    g("delete")
    assert re.search(r"^ok\n.*exited normally", g("continue"), re.MULTILINE | re.DOTALL)


def test_step_goes_from_a_host_program_into_a_kernel_in_a_library(gdb, nvcc, each_gdb):
    library = nvcc("programs/library_kernel.cu", output="libbrighten.so")
    rpath = f"-rpath={library.parent}"
    program = nvcc("programs/library_main.cpp", "-g", library, "-cudart=none", "-Xlinker", rpath)
    g = gdb(program, env=each_gdb)
    g("break library_kernel.cu:19")
    assert "brightenKernel<<<" in g("run")
    assert re.search(r"brightenKernel \(pixels=.*count=239, amount=40\).*:9\n", g("step"))
    g("next 3")
    assert "clampByte (value=40)" in g("step")
    assert "Value returned is $1 = 40" in g("finish")

    g("delete")
    g("break brightenKernel")
    assert re.search(r"Breakpoint 2(\.\d)?, brightenKernel .*:9\n", g("run"))
    assert g.value("threadIdx.x") == "0"


WALKS = """
for thread in THREADS:
    gdb.execute(f"tbreak divergent_loop.cu:19 if threadIdx.x == {thread}", to_string=True)
    gdb.execute("continue", to_string=True)
    lines = [gdb.selected_frame().find_sal().line]
    while lines[-1] != 55:
        gdb.execute("next", to_string=True)
        assert int(gdb.parse_and_eval("threadIdx.x")) == thread
        lines.append(gdb.selected_frame().find_sal().line)
    print(f"walk {thread}:", *lines)
    gdb.execute("tbreak once", to_string=True)
    gdb.execute("continue", to_string=True)
"""


@pytest.mark.parametrize("flags, threads", [((), range(64)), (("-DNO_TRACE",), range(0, 64, 6))])
def test_next_shows_exactly_the_lines_that_a_thread_executes(
    margay, gdb_batch, nvcc, tmp_path, flags, threads
):
    # The program records its own lines, which is the truth, on a GPU as here.
    recorded = margay.run(nvcc("../console/divergent_loop.cu")).stdout
    records = dict(re.findall(r"thread (\d+) sum \S+ lines ([\d ]+)", recorded))
    assert len(records) == 64

    (tmp_path / "walks.py").write_text(f"THREADS = {threads}{WALKS}")
    program = nvcc("programs/divergent_loop_repeated.cu", *flags)
    output = gdb_batch(program, "start", "source walks.py")

    walks = re.findall(r"walk \d+: ([\d ]+)", output)
    shown = [[line for line in walk.split() if line != "22"] for walk in walks]  # while (1)
    assert shown == [records[str(thread)].split() for thread in threads]
