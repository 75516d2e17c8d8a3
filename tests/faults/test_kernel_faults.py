"""What is said about a kernel that faults or can never finish."""

import pytest

SOURCE = "programs/kernels.cu"


@pytest.mark.parametrize(
    ("case", "kind", "says", "host_places"),
    [
        ("past", "out-of-bounds", "just past the end of a device allocation of 1000", ["malloc"]),
        ("before", "out-of-bounds", "is 12 bytes before a device allocation", ["malloc"]),
        ("variable", "out-of-bounds", "past the end of the variable table, of 32 bytes", []),
        ("freed", "use-after-free", "which has been freed", ["free", "malloc"]),
        ("freed_async", "use-after-free", "which has been freed", ["free_async", "malloc"]),
        ("misaligned", "misaligned", "must be a multiple of 4", ["malloc"]),
        ("wild", "invalid-address", "0xdeadbee0 is not in or near any allocation", []),
        ("null", "invalid-address", "is a null pointer", []),
        ("host", "invalid-address", "is a host pointer, on the stack", []),
        ("constant", "invalid-address", "kernels may only read this memory", []),
    ],
)
def test_bad_access_names_thread_lines_and_allocation(program, case, kind, says, host_places):
    result = program.run(case)
    (finding,) = result.findings
    assert (finding["kind"], finding["severity"], finding["count"]) == (kind, "error", 1)
    assert (finding["block"], finding["thread"]) == ([2, 0, 0], [37, 0, 0])
    assert finding["kernel"] == "store(int*)"
    assert program.places(finding) == ["put", "store", *host_places, "launch"]
    assert says in result.stderr
    error = "cudaErrorMisalignedAddress" if case == "misaligned" else "cudaErrorIllegalAddress"
    assert (result.returncode, result.stdout) == (3, error + "\n")


@pytest.mark.parametrize(
    ("case", "kind", "place", "says"),
    [
        ("shared_past", "out-of-bounds", "shared", "4 bytes past the end of the block's 64 bytes"),
        ("shared_before", "out-of-bounds", "shared", "is 1200 bytes before the block's 64 bytes"),
        ("generic_shared", "out-of-bounds", "put", "is 1200 bytes before the block's 16 bytes"),
        ("generic_local", "out-of-bounds", "put", "is 4 bytes before the thread's"),
        ("memcpy", "out-of-bounds", "memcpy", "just past the end of a device allocation"),
        ("escaped", "invalid-address", "follow", "points to shared memory"),
        ("heap_past", "out-of-bounds", "heap_use", "a block of 8 bytes from malloc in a kernel"),
        ("heap_freed", "use-after-free", "heap_use", "which has been freed"),
        ("heap_twice", "invalid-free", "heap_free", "which has been freed"),
        ("trap", "trap", "trap", "a trap by thread (0,0,0)"),
        ("recursion", "stack-overflow", "recursion", "cudaLimitStackSize"),
    ],
)
def test_other_faults_name_their_line(program, case, kind, place, says):
    result = program.run(case)
    (finding,) = result.findings
    assert (finding["kind"], program.places(finding)[0], result.returncode) == (kind, place, 3)
    assert says in result.stderr


@pytest.mark.parametrize(("case", "place"), [("heap_twice", "heap_free"), ("assert", "assert")])
def test_fault_in_the_drivers_code_has_its_callers_line(program, case, place):
    result = program.margay.run(program.binary, "--isa=sass", args=[case])
    assert program.places(result.findings[0]) == [place]
    assert "build with -lineinfo" not in result.stderr


def test_assertion_is_printed_as_hardware_prints_it(program):
    result = program.run("assert")
    for thread in (6, 7):
        assert f"block: [0,0,0], thread: [{thread},0,0] Assertion `threadIdx.x <" in result.stderr
    assert program.places(result.findings[0])[0] == "assert"
    assert result.stdout == "cudaErrorAssert\n"


@pytest.mark.parametrize(
    ("case", "places", "says"),
    [
        ("barriers", ["first_barrier", "second_barrier"], "waiting at barrier 2 for 64 threads"),
        ("polling", ["poll"], "and 119 others, polling"),
    ],
)
def test_deadlock_ends_with_who_waits_where(program, case, places, says):
    result = program.run(case)
    (finding,) = result.findings
    assert (finding["kind"], sorted(program.places(finding))) == ("deadlock", places)
    assert says in result.stderr
    assert (result.returncode, result.stdout) == (3, "")


def test_polling_that_gives_up_by_itself_is_no_deadlock(program):
    result = program.run("patient")
    assert (result.returncode, result.stdout, result.findings) == (0, "cudaSuccess\n", [])


def test_fault_in_a_kernel_that_nobody_waits_for_is_found(program):
    result = program.run("unsynchronized")
    assert (result.returncode, result.findings[0]["kind"]) == (3, "out-of-bounds")


def test_exit_abandons_a_kernel_that_polls(program):
    result = program.run("left_polling")
    assert (result.returncode, result.findings) == (0, [])
    assert "exiting while await(int volatile*) still runs" in result.stderr


def test_without_checks_only_what_hardware_notices_is_a_fault(program):
    assert program.run("past", "--check=none").stdout == "cudaSuccess\n"
    assert program.run("past", "--kernel=another").stdout == "cudaSuccess\n"
    assert program.run("wild", "--check=none").stdout == "cudaErrorIllegalAddress\n"


def test_unsupported_instruction_is_named(program):
    result = program.run("unmodelled")
    assert result.returncode == 125
    assert "%pm0" in result.stderr
    assert "in kernel unmodelled(unsigned int*)" in result.stderr


def test_report_gives_the_seed_and_the_work_done(program):
    report = program.run("wild", "--seed=11").report
    assert report["findings"][0]["seed"] == 11
    stats = report["stats"]
    assert (stats["launches"], stats["ptx_launches"], stats["sass_launches"]) == (1, 1, 0)
    assert stats["thread_instructions"] > stats["warp_instructions"] > 0
