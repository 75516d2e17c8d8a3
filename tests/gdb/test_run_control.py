import re
import time

import pytest


def hits(output):
    return re.findall(r"Switching focus to .* block \((\d+),0,0\), thread \((\d+),", output)


def test_a_plain_breakpoint_stops_once_for_each_warp(gdb_batch, mixed, line_of):
    # The barrier is the first instruction of its line, so no warp leaves before the others come.
    output = gdb_batch(mixed, f"break {line_of('after the barrier') - 1}", "run", *["continue"] * 8)
    assert sorted(hits(output)) == [(b, t) for b in "0123" for t in ("0", "32")]
    assert "exited normally" in output


@pytest.mark.parametrize(
    "command, is_slow",
    [
        ("break {} if mine == 3 || mine == 7 || mine == 35 || mine == 301", False),
        (
            "cuda break {} if ratio == 0.375f || ratio*8 == 7 || ratio == 4.375"
            " || -ratio < -37.6 && mine < 302",
            False,
        ),
        ("break {} if mine == $a || mine == 7 || mine == 35 || mine == 301", True),
    ],
)
def test_a_condition_misses_no_thread(gdb_batch, mixed, line_of, command, is_slow):
    setting = command.format(line_of("store"))
    output = gdb_batch(mixed, "set $a = 3", setting, "run", *["continue"] * 4)
    assert sorted(hits(output)) == [("0", "3"), ("0", "35"), ("0", "7"), ("3", "1")]
    assert "exited normally" in output
    assert ("thread by thread" in output) == is_slow


def test_a_float_condition_reaches_members_arrays_and_shared_memory(gdb_batch, matmul):
    condition = (
        "sum + tileA[ty][k] * c.data[0] > 0.5 && a.data[row * a.cols + 1] == 2.0f && col == 77"
    )
    output = gdb_batch(matmul, f"cuda break 30 if {condition}", "run", "print row % 7", "print col")
    assert "thread by thread" not in output
    # a[i] is i % 7, and 128 % 7 is 2, so the row's second element is 2 where 2 * row % 7 is 1.
    assert "$1 = 4\n$2 = 77\n" in output


def test_a_condition_on_narrow_floats(gdb_batch, nvcc):
    setting = "cuda break 10 if $float(half) == -2.5 || $float(brain) > 30.5"
    output = gdb_batch(nvcc("programs/narrow.cu"), setting, "run", "continue", "continue")
    assert (hits(output), "thread by thread" in output) == ([("0", "10"), ("0", "31")], False)


def test_sass_is_stepped_like_ptx(gdb, matmul):
    g = gdb(matmul, options=["--isa=sass"])
    g("tbreak 26 if row == 17 && col == 3")
    g("run")
    assert re.search(r"=> .*:\t[A-Z]+.* U?R\d+", g("x/i $pc"))
    start = int(g.value("(long)$pc"))
    g("stepi")
    assert int(g.value("(long)$pc")) == start + 16
    assert "element (m=..., row=17, col=3)" in g("step")
    assert f"Value returned is $1 = {(17 * 128 + 3) % 7}" in g("finish")
    assert re.fullmatch(
        r".*\n +\$R1 +0x\w{8} \d+\n +\$P0 +0x0\d \w+\n", g("info cuda registers R1 $P0")
    )


def test_next_and_finish_keep_to_the_thread_while_others_hit_breakpoints(gdb, mixed, line_of):
    g = gdb(mixed)
    g(f"break {line_of('call')} if threadIdx.x == 5")
    g("run")
    g("break exchange if threadIdx.x >= 32")
    output = g("next")
    assert (
        "Other threads passed breakpoint 2 32 times, first in block (0,0,0), thread (32," in output
    )
    assert (g.line(), g.value("theirs")) == (line_of("after the call"), "58")

    g("disable 2")
    g("continue")
    g("enable 2")
    assert "exchange (" in g("step")
    assert "Value returned is $1 = 158" in g("finish")
    g(f"advance {line_of('store')}")
    assert (g.line(), g.focus()) == (line_of("store"), "block (1,0,0), thread (5,0,0)")


def test_until_leaves_a_loop_and_stepi_runs_one_instruction(gdb, matmul):
    g = gdb(matmul)
    g("tbreak 30")
    g("run")
    first, second = re.findall(r"(0x\w+) <.*>:\t(.+)", g("x/2i $pc"))
    assert re.match(r"[a-z]+\.\w+.*%", first[1])
    g("stepi")
    assert re.findall(r"=> (0x\w+) <.*>:\t(.+)", g("x/i $pc")) == [second]
    g("next")
    g("until")
    assert g.line() == 31


def test_divergence_is_told_once_and_so_is_its_end(gdb, nvcc):
    g = gdb(nvcc("../console/divergent_loop.cu"))
    g("tbreak 35")
    # column[y - pitch] is a multiple of 3 where y - pitch is 2, 5 or 8.
    here = [t for t in range(32) if t % 12 - (1 + t % 5) in (2, 5, 8)]
    told = re.search(r"\[Warp diverged: lanes ([-,\d]+) are here; lanes \S+ wait at line", g("run"))
    ranges = [[int(n) for n in part.split("-")] for part in told[1].split(",")]
    assert [lane for part in ranges for lane in range(part[0], part[-1] + 1)] == here
    assert "Warp" not in g("next")
    assert "[Warp converged]" in g("advance 55")


def test_stepping_off_the_end_says_what_became_of_the_thread(gdb, mixed, line_of):
    g = gdb(mixed)
    g(f"tbreak {line_of('store')} if mine == 0")
    g("run")
    assert "[CUDA block (0,0,0), thread (0,0,0) has exited]" in g("next 5")
    assert "first 63 last 300" in g("continue")

    g("tbreak await_host")
    g("run handshake")
    g("set var *flag = 1")
    assert "[CUDA kernel await_host<<<(1,1,1),(1,1,1)>>> has finished]" in g("next 9")
    assert "mirror (out=" in g("next")


def test_next_passes_over_a_launch_and_step_over_a_refused_one(gdb, mixed, line_of):
    g = gdb(mixed, args=["too-wide"])
    g(f"tbreak {line_of('refused launch')}")
    g("run")
    assert "main (" in g("step")
    g(f"advance {line_of('launch')}")
    g("next")
    assert g.line() == line_of("copy")
    assert (g.value("out[1]"), g.value("total")) == ("62", "42")


def test_a_step_that_needs_the_host_gets_it(gdb, mixed, line_of):
    g = gdb(mixed, args=["handshake"])
    g(f"break {line_of('before the wait')}")
    g("run")
    g("next 2")
    assert g.line() == line_of("after the wait")
    assert "flag 2" in g("continue")


def test_ctrl_c_stops_in_the_running_kernel(gdb, mixed, each_gdb):
    g = gdb(mixed, args=["for-ever"], env=each_gdb)
    g("set cuda kernel_events application")
    g.send("run")
    g.terminal.expect_exact("[Launch of CUDA Kernel 0 (count_for_ever<<<(1,1,1),(32,1,1)>>>)")
    counts = []
    for _ in range(2):
        time.sleep(0.2)
        g.terminal.sendintr()
        assert re.search(r"received signal SIGINT.*count_for_ever", g.wait(), re.DOTALL)
        counts.append(int(g.value("*counter")))
        g.send("continue")
    assert 0 < counts[0] < counts[1]


def test_ctrl_c_is_not_lost_among_stops_that_gdb_goes_on_from(gdb, mixed, line_of):
    g = gdb(mixed, args=["for-ever"])
    g("tbreak count_for_ever")
    g("run")
    g(f"break {line_of('count')} if $_thread == 9")
    for _ in range(10):
        g.send("continue")
        g.terminal.expect_exact("Continuing.")
        time.sleep(0.05)
        g.terminal.sendintr()
        assert re.search("SIGINT|Quit", g.wait())


def test_a_host_stop_finds_the_kernel_where_it_is(gdb, mixed, line_of):
    g = gdb(mixed, args=["handshake"])
    g(f"break {line_of('answer')}")
    g("run")
    assert "await_host(" in g("info cuda kernels")
    assert "await_host (" in g("cuda thread 0")
    g("stepi")
    assert (g.line(), g.value("before")) == (line_of("wait"), "1")
    assert "flag 2" in g("continue")


def test_a_host_breakpoint_in_code_that_the_emulator_uses_does_not_catch_it(gdb, mixed, line_of):
    g = gdb(mixed)
    g(f"break {line_of('call')}")
    g("run")
    g("break malloc")
    assert "running" in g("info cuda blocks")
    g("next")
    assert g.line() == line_of("after the call")


def test_break_on_launch(gdb_batch, mixed, line_of):
    output = gdb_batch(mixed, "set cuda break_on_launch all", "run", *["continue"] * 3)
    assert re.search(
        rf"cudaMemset filled 1024 bytes .* main at mixed.cu:{line_of('fill')}\]"
        rf".*mirror \(out=0x\w+\) at mixed.cu:{line_of('call') - 1}\n"
        rf".*cudaMemcpy copied 1024 bytes .*mixed.cu:{line_of('copy')}\].*exited normally",
        output,
        re.DOTALL,
    )
    output = gdb_batch(mixed, "set cuda break_on_launch application", "run", "continue")
    assert (len(hits(output)), "cudaMem" in output, "exited normally" in output) == (1, False, True)


def test_a_failed_call_can_stop_the_host(gdb_batch, mixed, line_of):
    output = gdb_batch(mixed, "set cuda api_failures stop", "run", "bt", args=["too-wide"])
    assert re.search(
        rf"SIGTRAP.* in main .*mixed.cu:{line_of('refused launch')}", output, re.DOTALL
    )


def test_with_line_information_alone(gdb, nvcc):
    g = gdb(nvcc("programs/inlined.cu"), options=["--isa=ptx"])
    g("break inlined.cu:5")
    g("run")
    assert re.search(r"#0 .*squared.*inlined.cu:5\n#1 .*fill.*inlined.cu:9\n", g("bt"))
    g("cuda thread 6")
    g("next")
    assert re.search(r"\$R\d+ +0x00000024 36\n", g("info cuda registers"))
