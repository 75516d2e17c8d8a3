"""C++ values in device code, from PTX and from SASS. programs/values.cu fixes every value."""

import re
from pathlib import Path

import pytest

FILE = "values.cu"
LINES = (Path(__file__).parent / "programs" / FILE).read_text().splitlines()


def line_number(mark):
    return next(number for number, line in enumerate(LINES, 1) if line.endswith(f"// {mark}"))


def at(mark):
    return f"{FILE}:{line_number(mark)}"


@pytest.fixture(params=["ptx", "sass"])
def isa(request):
    return request.param


@pytest.fixture
def stop_at(gdb, nvcc, isa):
    """stop_at(mark) runs values.cu to that line."""

    def start(mark, env=None):
        program = nvcc(f"programs/{FILE}", "-g", "-G", "-arch=sm_90")
        g = gdb(program, options=[f"--isa={isa}"], env=env)
        g(f"tbreak {at(mark)}")
        assert f"{at(mark)}\n" in g("run")
        return g

    return start


def check(g, expected):
    assert {expression: g.value(expression) for expression in expected} == expected


IN_THREAD_2 = {
    "threadIdx": "{x = 2, y = 0, z = 0}",
    "blockIdx.y": "1",
    "blockDim": "{x = 4, y = 1, z = 1}",
    "gridDim": "{x = 1, y = 2, z = 1}",
    "warpSize": "32",
    # Parameters and registers.
    "pair": "{first = 3, second = 0.5}",
    "bias": "1000",
    "small": "-102",
    "large": str(2**40 + 2),
    "real": "2.25",
    "fixed": "9",
    "colour": "shapes::Colour::Green",
    # Local memory.
    "huge": str((2**40 + 2) << 40),
    "array": "{2, 3, 4}",
    "alias + 0": "2",
    "*to_local": "4",
    "to_local == &array[2]": "true",
    "row": "{cells = {1.5, -2}}",
    "box.width": "4",
    "box": "{<shapes::Named> = {initial = 98 'b'}, <shapes::Sized> = {width = 4}, "
    "depth = 2.5, corners = 8, tilt = -4}",
    # Shared memory.
    "tile[3]": "{30, 31, 32}",
    "*to_shared": "21",
    "to_shared == &tile[2][1]": "true",
    "spare[0]@4": "{0, -1, -2, -3}",
    # Global and constant memory.
    "counter": "40",
    "to_global == &counter": "true",
    "hidden": "-7",
    "calls": "5",
    "managed": "21",
    "shapes::made": "11",
    "weights": "{0.5, 1.5, 2.5}",
    # Narrow floats and vectors.
    "half": "3.5",
    "$float(half) * $float(quarter)": "-3.0625",
    "halves": "{x = 0.25, y = -8}",
    "brain": "-384",
    "quarter": "-0.875",
    "quarters": "{x = 57344, y = 0.5}",
    "vector": "{x = 1, y = 2, z = 3, w = 2}",
    "pixel": "{x = 65, y = 0, z = 255, w = 2}",
    "offsets": "{x = -1, y = 66}",
}


def test_values_in_every_space(stop_at, each_gdb):
    g = stop_at("all_set", env=each_gdb)
    g("cuda block (0,1,0) thread (2,0,0)")
    g(f"tbreak {at('all_set')} if blockIdx.y == 1 && threadIdx.x == 2")
    g("continue")
    check(g, IN_THREAD_2)


def test_unassigned_is_optimized_out(stop_at):
    g = stop_at("first_line")
    check(g, {"t": "<optimized out>", "real": "<optimized out>", "bias": "1000"})
    g("next")
    check(g, {"t": "0", "real": "<optimized out>"})


def test_frames_have_their_own_variables(stop_at, each_gdb):
    g = stop_at("in_inlined", env=each_gdb)
    frames = re.findall(r"^#\d +(?:\S+ in )?(.+?) \((.*)\) at \S+:(\d+)", g("bt"), re.MULTILINE)
    assert [name for name, _, _ in frames[:3]] == ["twice", "mix", "inspect<4>"]
    assert int(frames[1][2]) == line_number("in_mix") + 1
    assert int(frames[2][2]) == line_number("all_set")
    check(g, {"given": "97", "doubled": "194"})

    g("up")
    assert re.sub(r"@0x\w+: ", "", g("info args")).splitlines() == [
        "pair = {first = 3, second = 0.5}",
        "target = 0",
        "letter = 97 'a'",
        "flag = true",
        "scale = 2",
    ]
    assert g("info locals") == "sum = 3.5\n"
    g("up")
    check(g, {"small": "-100", "large": str(2**40), "array": "{0, 1, 2}", "bias": "1000"})


def test_recursion(stop_at):
    g = stop_at("deepest")
    for n in range(1, 5):
        check(g, {"n": str(n), "square": str(n * n)})
        g("up")
    check(g, {"start": "4"})
    g("set var start = 100")
    g("frame 3")
    g("set var square = 8")  # Was 16, which halves the factorial.
    assert re.search(r"results \d+ \d+ 112\n", g("continue"))


def test_assignments_reach_the_program(stop_at):
    g = stop_at("last_line")
    g("cuda thread 1")
    for assignment in ("small = 1", "tile[1][0] = 20", "counter = 300", "array[0] = 4000"):
        g(f"set var {assignment}")
    g("set var half.__x = 0xb800")
    check(g, {"half": "-0.5", "small": "1"})
    assert f"results {-100 + 1000 + 300} {1 + 1000 + 20 + 300 + 4000} " in g("continue")


def test_kernel_parameter_is_the_threads_own(stop_at, isa):
    g = stop_at("last_line")
    answer = g("set var bias = 2000")
    if isa == "ptx":
        assert "results 1940 950 " in g("continue")
    else:
        assert "Cannot access memory" in answer
        assert "results 940 950 " in g("continue")


def test_methods_namespaces_and_lambdas(stop_at, each_gdb):
    g = stop_at("in_namespace", env=each_gdb)
    check(g, {"made": "11"})
    assert "{width = 2}, depth = 2.5, corners = 8, tilt = -4}" in g("finish")

    g("tbreak mix")
    g("continue")
    assert re.search(r"Value returned is \$\d+ = 8\n", g("finish"))

    g("tbreak add_up")
    g("continue")
    check(g, {"pair": "{first = 3, second = 0.5}", "more": "4"})
    assert re.search(r"Value returned is \$\d+ = 7\n", g("finish"))

    g(f"tbreak {at('in_lambda')}")
    g("continue")
    check(g, {"total + more": "195"})

    g("tbreak shapes::Box::area")
    g("continue")
    check(g, {"width": "2", "this->depth": "2.5"})
    assert re.search(r"Value returned is \$\d+ = 5\n", g("finish"))


def test_step_stops_after_the_prologue(stop_at, each_gdb):
    g = stop_at("all_set", env=each_gdb)
    assert "letter=97 'a', flag=true, scale=2) at " in g("step")
    assert g.line() == line_number("in_mix")


def test_device_variables_from_the_host(stop_at):
    g = stop_at("on_host")
    check(g, {"counter": "40", "hidden": "-7", "shapes::made": "11", "weights[2]": "2.5"})
    assert "Cannot access memory" in g("print $R1")


def test_lanes(stop_at, each_gdb):
    g = stop_at("in_mix", env=each_gdb)
    g("up")
    assert [row.split() for row in g("cuda lanes t / 2").splitlines()[1:]] == [
        ["*", "0", "(0,0,0)", "active", "0"],
        ["1", "(1,0,0)", "active", "0"],
        ["2-3", "(2,0,0)", "active", "1"],
    ]
    check(g, {"t": "0"})
    assert g("cuda lanes nothing") == 'No symbol "nothing" in current context.\n'


def test_lanes_that_have_parted(gdb, nvcc, isa):
    g = gdb(nvcc("programs/parted.cu", "-g", "-G", "-arch=sm_90"), options=[f"--isa={isa}"])
    g("break triple")
    g("run")

    def lanes(expression):
        rows = g(f"cuda lanes {expression}").splitlines()[1:]
        return [" ".join(row.partition(")")[2].split()) for row in rows]

    assert lanes("given") == ["active 11", "divergent <not in this call of triple>"]
    g("up")
    assert lanes("lane") == ["active 11", "divergent 12"]


def test_matrix(stop_at, each_gdb):
    g = stop_at("all_set", env=each_gdb)
    assert g("cuda matrix tile 2 2").splitlines() == [
        "     [0]  [1]",
        "[0]    0    1",
        "[1]   10   11",
    ]
    assert g("cuda matrix to_shared + 2 2 blockDim.x").split()[-4:] == ["21", "22", "30", "31"]
    assert "do not fit" in g("cuda matrix tile 5 3")
    assert "do not fit" in g("cuda matrix array 2 2")
    assert "from 1 to 65536" in g("cuda matrix out 1000 1000")
    assert "an array or a pointer" in g("cuda matrix t 1 1")
    assert "Cannot access memory" in g("cuda matrix out 10 10")


# Steps through a thread, and at each line compares its variables with the program's own copies.
COMPARE = """
import gdb
wrong, missing, compared = [], set(), 0
gdb.execute("tbreak wander")
gdb.execute("run")
while "*out =" not in gdb.execute("frame", to_string=True):
    gdb.execute("next", to_string=True)
    mirror = gdb.parse_and_eval("mirror")
    for name in mirror.type.keys():
        value = gdb.parse_and_eval(name)
        if value.is_optimized_out:
            if mirror[name]:
                missing.add(name)
        elif value != mirror[name]:
            wrong.append((name, gdb.selected_frame().find_sal().line))
        else:
            compared += 1
print("wrong", wrong, "missing", sorted(missing), "compared", compared)
"""


# The two have different compilers behind them, and so few registers make the first spill.
@pytest.mark.parametrize("flags", ["-arch=sm_75 -maxrregcount=24", "-arch=sm_120"])
def test_variables_follow_the_branches_taken(gdb_batch, nvcc, isa, flags, tmp_path):
    (tmp_path / "compare.py").write_text(COMPARE)
    program = nvcc("programs/mirrored.cu", "-g", "-G", *flags.split())
    output = gdb_batch(program, "source compare.py", options=[f"--isa={isa}"])
    wrong, missing, compared = re.search(r"wrong (.*) missing (.*) compared (\d+)", output).groups()
    assert wrong == "[]"
    # The compiler drops c and j between trips, and ptxas may not say where it has put i.
    assert set(re.findall(r"\w+", missing)) <= ({"c", "j"} if isa == "ptx" else {"c", "j", "i"})
    assert int(compared) > 500
