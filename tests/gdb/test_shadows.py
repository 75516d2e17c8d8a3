"""Device symbols: optimised code, registers, separate compilation, the cache, and damage."""

import re
import shutil
from pathlib import Path

import pytest

PROGRAMS = Path(__file__).parent / "programs"
OPTIMISED = {
    "ptx": ("-O3", "-lineinfo", "-gencode=arch=compute_90,code=compute_90"),
    "sass": ("-O3", "-lineinfo", "-gencode=arch=compute_90,code=sm_90"),
}


def at(mark, file="optimised.cu"):
    lines = (PROGRAMS / file).read_text().splitlines()
    return next(f"{file}:{n}" for n, line in enumerate(lines, 1) if line.endswith(f"// {mark}"))


def frames(text):
    return re.findall(r"^#\d +(?:\S+ in )?(.+?) \(.*\) at (\S+)", text, re.MULTILINE)


@pytest.fixture(params=OPTIMISED)
def optimised(request, nvcc):
    """A program with only PTX in it, and one with only machine code."""
    return nvcc("programs/optimised.cu", *OPTIMISED[request.param])


def test_inlined_frames_from_lineinfo(gdb, optimised, each_gdb):
    g = gdb(optimised, env=each_gdb)
    g(f"break {at('in_store')}")
    g("run")
    assert [(name, Path(place).name) for name, place in frames(g("bt"))][:3] == [
        ("store", at("in_store")),
        ("store_square", at("in_square")),
        ("squares", at("in_kernel")),
    ]
    listing = g("disassemble /s")
    assert re.search(r"// in_store\n(.*\n)*?.*\t(st\.global|STG)", listing)


def test_registers_can_be_read_and_set(gdb, optimised):
    g = gdb(optimised)
    g(f"break {at('in_store')}")
    g("run")
    while not (store := re.search(r"(?:st\.global|STG).*\], %?(\w+)", g("x/i $pc"))):
        g("stepi")
    register = f"${store[1].upper()}"
    assert g.value(register) == str(12345**2)
    g(f"set var {register} = -7")
    assert "stored -7\n" in g("continue")


def test_breakpoint_is_in_every_copy_of_an_unrolled_line(gdb_batch, optimised):
    # One trip takes the loop for the remainder, and never the unrolled one.
    output = gdb_batch(optimised, f"break {at('in_loop')}", "run")
    assert re.search(rf"Breakpoint 1\.\d+, count .*{at('in_loop')}", output)


def test_code_without_lines_has_names_and_built_ins(gdb, nvcc):
    g = gdb(nvcc("programs/optimised.cu", "-O3", "-gencode=arch=compute_90,code=sm_90"))
    g("break squares")
    g("run")
    assert re.search(r"#0 .* in squares\(int\*, int\)", g("bt"))
    assert g.value("blockDim.x") == "1"
    before = int(g.value("(long)$pc"))
    g("stepi")
    assert int(g.value("(long)$pc")) == before + 16


@pytest.mark.parametrize("isa", ["ptx", "sass"])
def test_separately_compiled_files_keep_their_own_names(gdb, nvcc, isa):
    flags = ("-g", "-G", "-rdc=true", "-arch=sm_90", PROGRAMS / "linked_callee.cu")
    g = gdb(nvcc("programs/linked_caller.cu", *flags), options=[f"--isa={isa}"])
    assert "linked_callee.cu" in g("break linked_callee.cu:scale") + g("info breakpoints")
    g("break helper")
    assert re.search(r"\(anonymous namespace\)::helper \(.*\) at linked_caller.cu", g("run"))
    g("continue")
    assert (g.value("value"), g.value("factor")) == ("6", "7")
    g("up")
    assert g.value("factor") == "2"
    assert "result 42\n" in g("continue")


def test_cache_is_private_and_survives_damage(gdb_batch, nvcc, tmp_path):
    program = nvcc("programs/optimised.cu", *OPTIMISED["ptx"])
    env = {"XDG_CACHE_HOME": str(tmp_path / "cache")}
    first = gdb_batch(program, f"info line {at('in_store')}", env=env)
    assert "starts at address" in first
    folder = tmp_path / "cache" / "margay" / "shadows"
    (shadow,) = folder.glob("?" * 32)
    assert (folder.stat().st_mode | shadow.stat().st_mode) & 0o077 == 0

    sound = shadow.read_bytes()
    for damaged in (sound[:100], sound[:200] + b"x" * 50 + sound[250:] + b"more"):
        shadow.write_bytes(damaged)
        assert gdb_batch(program, f"info line {at('in_store')}", env=env) == first
        assert shadow.read_bytes() == sound


def test_unwritable_cache_names_the_remedy(gdb_batch, nvcc, tmp_path):
    (tmp_path / "file").touch()
    program = nvcc("programs/optimised.cu", *OPTIMISED["ptx"])
    output = gdb_batch(program, env={"XDG_CACHE_HOME": str(tmp_path / "file")})
    assert "set XDG_CACHE_HOME" in output


def test_malformed_dwarf_is_named_and_the_host_still_debugged(gdb_batch, nvcc, tmp_path):
    flags = ("-g", "-G", "--no-compress", "-gencode=arch=compute_90,code=compute_90")
    program = Path(shutil.copy(nvcc("programs/mirrored.cu", *flags), tmp_path))
    head, mark, tail = program.read_bytes().partition(b".b32 .debug_line")
    # A type reference, pointed into the unit's header.
    tail = re.sub(
        rb"\.b32 (\d+)", lambda match: b".b32 " + b"1".ljust(len(match[1])), tail, count=1
    )
    program.write_bytes(head + mark + tail)
    output = gdb_batch(program, "break main", "run")
    assert re.search(r"cannot describe .* to gdb: the entry at 0x\w+ in .debug_info", output)
    assert "Breakpoint 1, main" in output
