"""Reading, changing and watching every memory space, and registers."""

import re
import struct

import pytest


def values(text):
    return re.findall(r"^  \[\d+\]  0x\w+   (\S+)$", text, re.MULTILINE)


@pytest.fixture
def depot(debug, spaces):
    """The name of the kernel's local memory."""
    return re.search(r"^local .* bytes  (\S+)", debug(spaces, "print vars")[0], re.MULTILINE)[1]


def test_every_space_by_name_and_by_address(debug, spaces, line, depot):
    session = debug(
        spaces,
        f"b {line('result')} if blockIdx.x == 1 && threadIdx.x == 3",
        "c",
        "p m tile s32",
        "p shared 404 s32[2]",
        "p const weights f32",
        "p param s32",
        f"p local {depot} s32",
        "p m results+4 s32[1]",
        "p shared 4fc b32[2]",
    )
    assert values(session[2]) == [str(1100 + t) for t in range(64)]
    assert values(session[3]) == ["1101", "1102"]
    assert values(session[4]) == ["0.5", "-1.5", "2.25", "8"]
    assert values(session[5]) == ["1000"]
    assert "1160 1161 1162 1163" in " ".join(values(session[6]))
    assert values(session[7]) == [str(1 + 2 * (1062 + 1))]
    assert values(session[8]) == [f"{1163:#010x}", "XXXXXXXX"]


@pytest.mark.parametrize(
    ("kind", "code", "text"),
    [("s8", "b", "-128"), ("u16", "H", "65535"), ("s64", "q", "-9223372036854775808"),
     ("f16", "e", "-0.375"), ("f32", "f", "0.1"), ("f64", "d", "1e-300"), ("f32", "f", "-inf")],
)  # fmt: skip
def test_typed_values_go_in_and_come_out(debug, spaces, kind, code, text):
    packed = struct.pack(code, float(text) if kind[0] == "f" else int(text))
    session = debug(spaces, f"set mem results {kind} {text}", f"p m results b8[{len(packed)}]")
    assert values(session[0]) == [text]
    assert values(session[1]) == [f"{byte:#04x}" for byte in packed]


def test_changed_memory_reaches_the_program(debug, spaces, line, mirrored):
    commands = [f"b {line('loop')}", "c", "d", "set shared tile+252 s32 2070", "q"]
    results = debug(spaces, *commands, options=["--launch=3"]).numbers("results")
    assert results == [mirrored[0] + 2 * 7, *mirrored[1:]]


def test_a_changed_register_reaches_the_program(debug, sequence):
    listing = debug(sequence, "p a 0 100")[0]
    pc, address, value = re.search(r"\((\d+)\) - st\.\w+\s+\[(%\w+)\], (%\w+)", listing).groups()
    commands = [f"b {pc}", "c", "lane 4", f"p m {address} s32[2]", f"set reg {value} -7"]
    session = debug(sequence, *commands, f"p r {value}.s32")
    assert values(session[3]) == ["4", "5"]
    assert session[5].splitlines()[2].split() == ["THREAD", "4", "-7", "10", "12", "14"]
    assert session.numbers("result") == [-7 if i == 4 else 2 * i for i in range(32)]


def test_a_global_watchpoint_lasts_across_launches(debug, spaces, mirrored):
    index = 2 * 64 + 37
    session = debug(spaces, f"watch results+{4 * index} s32[1]", "c", "c", "c")
    assert session.stops("Watchpoint #1") == [(2, 37)] * 2
    first = mirrored[index] - 2000
    assert f"old value = 0, new value = {first}" in session[1]
    assert f"old value = {first}, new value = {mirrored[index]}" in session[2]


def test_a_shared_watchpoint_belongs_to_the_focus_block(debug, spaces):
    session = debug(spaces, "block 1", "watch shared tile+160 s32[1] access", *["c"] * 6)
    assert session.stops("Watchpoint #1") == [(1, 40)] + [(1, 23)] * 4
    assert "new value = 1140" in session[2] and "[0] value = 1140" in session[3]
    assert "Watchpoint #1 has ended with its launch" in session.stdout


def test_a_local_watchpoint_belongs_to_the_focus_thread(debug, spaces, depot):
    session = debug(spaces, "thread 35", f"watch local {depot} s32", *["c"] * 10)
    assert set(session.stops("Watchpoint #1")) == {(0, 35)}
    assert "1028 1029 1030 1031" in " ".join(re.findall(r"new value = (\d+)", session.stdout))


def test_constant_and_parameter_reads(debug, spaces):
    session = debug(
        spaces, "watch param 0 s32 read", "c", "clear", "watch weights+4 f32[1] read", "c"
    )
    assert "load from parameter 0x0" in session[1] and "value = 1000" in session[1]
    assert session[4].count("value = -1.5") == 8
    assert session.stops("Watchpoint #2")[0][1] % 4 == 1


def test_an_atomic_is_a_write(debug, spaces):
    session = debug(spaces, "watch visits u32", "c")
    assert session[1].count("atomic on global") == 32
    assert "old value = 0, new value = 32" in session[1]


def test_change_ignores_a_store_of_the_same_value(debug, sequence):
    address = re.search(r"twice_param_0 = (\w+)", debug(sequence, "p v")[0])[1]
    session = debug(sequence, f"watch {address} s32[2] change", "c")
    assert session.stops("Watchpoint #1") == [(0, 1)]
    assert session[1].count("store to") == 1


def test_a_register_watchpoint(debug, sequence):
    listing = debug(sequence, "p a 0 100")[0]
    pc, loaded = re.search(r"\((\d+)\) - ld\.[usb]32\s+(%\w+)", listing).groups()
    session = debug(sequence, "thread 21", f"watch reg {loaded}", "c", "p watch 1")
    assert session.stops("Watchpoint #1") == [(0, 21)]
    assert f"After PC {pc} " in session[2] and "new value = 21" in session[2]
    assert session[3].split()[-1] == "21"
