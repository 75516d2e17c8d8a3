"""margay reaches kernels wherever nvcc and the linker put them, and refuses what it cannot."""

import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

HERE = Path(__file__).parent
SHARED = ("-cudart", "shared")
SEVEN = "7 squared is 49\n"


@pytest.fixture(scope="module")
def squares(nvcc):
    return nvcc("squares.cu", "-c", "-Xcompiler=-fPIC", output="squares.o")


@pytest.fixture(scope="module")
def program(nvcc, squares):
    return lambda *flags: nvcc("main.cpp", squares, *flags)


@pytest.fixture(scope="module")
def library(nvcc):
    return lambda *flags: nvcc(
        "squares.cu", "-shared", "-Xcompiler=-fPIC", *flags, output="libsquares.so"
    )


@pytest.fixture(scope="module")
def plugin_host(nvcc):
    return nvcc("plugin_host.cpp", "-cudart", "none")


@pytest.fixture(scope="module")
def toolkit_library():
    def find(name):
        dry_run = subprocess.run(["nvcc", "--dryrun", "x.o"], capture_output=True, text=True)
        for folder in [*re.findall(r'"-L([^"]+)"', dry_run.stderr), "/usr/lib/x86_64-linux-gnu"]:
            if (Path(folder) / name).exists():
                return (Path(folder) / name).resolve()
        pytest.skip(f"the CUDA toolkit has no {name}")

    return find


def assert_ran(result, stdout, launches=1):
    assert (result.returncode, result.stdout, result.stderr) == (0, stdout, "")
    assert result.report["stats"]["launches"] == launches


def assert_refused(result, *words):
    assert result.returncode == 125
    assert len(result.stderr.splitlines()) == 1
    assert [word for word in words if word not in result.stderr] == []


def exports(path):
    listing = subprocess.check_output(["nm", "-D", "--defined-only", path], text=True)
    rows = [line.split() for line in listing.splitlines()]
    return {name.partition("@")[0] for _, kind, name in rows if kind != "A"}


@pytest.mark.parametrize(
    "flags", [(), SHARED, (*SHARED, "-Xlinker=-s"), ("-Xcompiler=-no-pie",), ("-Xlinker=-z,now",)]
)
def test_ways_of_linking(margay, program, flags):
    assert_ran(margay.run(program(*flags)), SEVEN)


@pytest.mark.parametrize("flag", ["-G", "-rdc=true", "--default-stream=per-thread"])
def test_ways_of_compiling(margay, nvcc, flag):
    assert_ran(margay.run(nvcc("squares.cu", HERE / "main.cpp", flag)), SEVEN)


@pytest.mark.parametrize("flags", [(), SHARED])
def test_kernel_in_a_linked_library(margay, nvcc, library, flags):
    folder = library(*flags).parent
    app = nvcc(
        "main.cpp", "-cudart", "none", f"-L{folder}", "-lsquares", f"-Xlinker=-rpath,{folder}"
    )
    assert_ran(margay.run(app), SEVEN)


def test_plugins_opened_closed_and_reopened(margay, plugin_host, library):
    result = margay.run(plugin_host, args=[library(), library(*SHARED)])
    assert_ran(result, "started\n" + "3 squared is 9\n4 squared is 16\n" * 2, launches=4)


def test_child_of_a_program_that_closes_every_descriptor(margay, program):
    script = "import subprocess, sys; subprocess.run(sys.argv[1], close_fds=True)"
    assert_ran(margay.run(sys.executable, args=["-c", script, program()]), SEVEN)


def test_real_cudart_opened_by_its_path(margay, toolkit_library):
    script = (
        "import ctypes, sys; count = ctypes.c_int();"
        "print(ctypes.CDLL(sys.argv[1]).cudaGetDeviceCount(ctypes.byref(count)), count.value)"
    )
    result = margay.run(sys.executable, args=["-c", script, toolkit_library("libcudart.so")])
    assert_ran(result, "0 1\n", launches=0)


def test_program_started_through_the_loader(margay, program):
    assert_ran(margay.run("/lib64/ld-linux-x86-64.so.2", args=[program()]), SEVEN)


def test_margay_in_a_folder_with_a_space(margay, program, tmp_path):
    for part in ("bin", "lib/margay"):
        shutil.copytree(margay.path.parent.parent / part, tmp_path / "my tools" / part)
    margay.path = tmp_path / "my tools/bin/margay"
    assert_ran(margay.run(program()), SEVEN)


def test_programs_own_operator_new_is_left_to_the_program(margay, nvcc, squares):
    assert_ran(margay.run(nvcc("own_allocator.cpp", squares)), SEVEN + "1 allocation\n")


def test_program_built_with_address_sanitizer(margay, program):
    assert_ran(margay.run(program("-Xcompiler=-fsanitize=address")), SEVEN)


def test_process_without_cuda_loads_nothing_but_libc(margay):
    def libraries(maps):
        return set(re.findall(r"/([^/]+\.so[.\d]*)$", maps, re.MULTILINE))

    alone = libraries(subprocess.check_output(["cat", "/proc/self/maps"], text=True))
    added = libraries(margay("run", "cat", "/proc/self/maps").stdout) - alone
    assert added == {"libcudart.so.12", "libcudart.so.13", "libmargay_redirect.so"}


def test_only_cudas_names_are_exported(margay, toolkit_library):
    folder = margay.path.parent.parent / "lib" / "margay"
    known = exports(folder / "libcudart.so.13")
    assert all(re.match("(__)?cuda[A-Z]", name) for name in known)
    assert exports(toolkit_library("libcudart.so")) <= known
    assert {name.removesuffix("_cuda12") for name in exports(folder / "libmargay.so")} <= known


def test_stripped_program_is_refused(margay, program):
    assert_refused(margay.run(program("-Xlinker=-s")), "main", "stripped", "-cudart shared")


def test_stripped_plugin_is_refused_without_losing_output(margay, plugin_host, library, tmp_path):
    subprocess.run(["strip", library(), "-o", tmp_path / "libbare.so"], check=True)
    result = margay.run(plugin_host, args=["./libbare.so"])
    assert_refused(result, "libbare.so", "stripped")
    assert result.stdout == "started\n"


def test_stripped_runtime_without_device_code_is_refused(margay, nvcc):
    flags = ["-DFUNCTION=cudaMemGetInfo", "--no-device-link", "-Xlinker=-s"]
    result = margay.run(nvcc("calls.cpp", *flags))
    assert_refused(result, "calls", "stripped")
    assert result.stdout == "before\n"


def test_program_linked_to_the_driver_is_refused(margay, nvcc):
    driver = nvcc(
        "squares.cu", "-shared", "-Xcompiler=-fPIC", "-Xlinker=-soname,libcuda.so.1", output="d.so"
    )
    assert_refused(margay.run(nvcc("main.cpp", driver)), "driver API", "-lcuda")


def test_fully_static_program_is_refused(margay, program):
    assert_refused(margay.run(program("-Xcompiler=-static")), "statically", "-static")


def test_replaced_preload_is_refused(margay, program):
    assert_refused(margay.run("env", args=["-u", "LD_PRELOAD", program()]), "LD_PRELOAD")


def test_closed_library_is_refused_when_used(margay, nvcc, toolkit_library):
    folder = toolkit_library("libcublas.so").parent
    flags = ["-DFUNCTION=cublasCreate_v2", "-lcublas", f"-Xlinker=-z,lazy,-rpath,{folder}"]
    app = nvcc("calls.cpp", *flags)
    assert_refused(margay.run(app), "cublasCreate_v2", "libcublas", "closed library")
    assert_ran(margay.run(app, args=["no call"]), "before\nafter\n", launches=0)


@pytest.mark.parametrize("flags", [(), SHARED])
def test_function_that_is_not_emulated_stops_by_name(margay, nvcc, flags):
    result = margay.run(nvcc("calls.cpp", "-DFUNCTION=cudaGraphicsUnregisterResource", *flags))
    assert_refused(result, "cudaGraphicsUnregisterResource")
    assert result.stdout == "before\n"


def test_function_from_a_later_toolkit_stops_by_name(margay, program, tmp_path):
    rename = "--redefine-sym=cudaMalloc=cudaMallocOfTheFuture"
    subprocess.run(["objcopy", rename, program(), tmp_path / "app"], check=True)
    assert_refused(margay.run("./app"), "cudaMallocOfTheFuture")


def test_refusal_in_a_child_fails_the_run(margay, program):
    result = margay.run("sh", args=["-c", '"$0"; true', program("-Xlinker=-s")])
    assert_refused(result, "stripped")


@pytest.mark.parametrize(
    ("offset", "damage"),
    [(0, b"\0\0\0\0"), (8, b"\xff" * 6), (20, b"\1\0\0\0"), (24, b"\xff" * 8)],
    ids=["magic", "size", "entry header size", "entry size"],
)
def test_damaged_fatbin_is_named(margay, program, tmp_path, offset, damage):
    image = bytearray(program().read_bytes())
    for fatbin in re.finditer(re.escape(b"\x50\xed\x55\xba\x01\x00\x10\x00"), bytes(image)):
        image[fatbin.start() + offset : fatbin.start() + offset + len(damage)] = damage
    (tmp_path / "app").write_bytes(image)
    (tmp_path / "app").chmod(0o755)
    assert_refused(margay.run("./app"), "malformed fatbin at offset", "app")
