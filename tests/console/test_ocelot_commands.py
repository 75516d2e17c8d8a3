"""The commands, short forms and output that Ocelot's users know."""

import re

DOUBLED = [2 * i for i in range(32)]


def instructions(text):
    return re.findall(r"^\((\d+)\) - (.*)", text, re.MULTILINE)


def test_attaches_at_the_first_kernel_and_detaches_at_the_end_of_input(debug, sequence):
    session = debug(sequence, "p pc")
    assert session.opening.startswith("Attaching debugger to kernel 'twice'")
    assert session[0] == "Current PC is 0\n"
    assert session.numbers("result") == DOUBLED


def test_help_names_every_command(debug, sequence):
    session = debug(sequence, "h", "help watch")
    for name in ("jump", "remove", "break", "step", "continue", "quit", "backtrace", "list"):
        assert re.search(rf"^  {name} ", session[0], re.MULTILINE)
    for subject in ("asm", "reg", "mem", "warp", "pc", "loc", "mask", "watch"):
        assert f"  print {subject} " in session[0]
    assert "TYPE[N]" in session[1] and "jump" not in session[1]


def test_step_prints_the_instruction_that_it_runs(debug, sequence):
    session = debug(sequence, "print asm", "s", "step", "s 3", "p pc", "p a 2 3")
    listing = instructions(session[0])
    assert [int(pc) for pc, _ in listing] == list(range(10))
    assert instructions("".join(session[1:4])) == listing[:5]
    assert session[4] == "Current PC is 5\n"
    assert instructions(session[5]) == listing[2:5]


def test_registers_are_a_table_across_threads(debug, sequence, line):
    listing = debug(sequence, "p a 0 100")[0]
    thread_index = re.search(r"mov.u32\s+(%r\d+), %tid.x", listing)[1]
    session = debug(sequence, f"b {line('joined')}", "c", "p r", f"p r 9 {thread_index}")
    header, *rows = session[2].splitlines()
    assert header.split() == [word for t in "01234" for word in ("THREAD", t)]
    assert all(len(row.split()) == 6 for row in rows[:10])
    assert session[3].splitlines()[1].split() == [thread_index, "9", "a", "b", "c", "d"]


def test_warp_and_mask_show_divergence(debug, sequence, line):
    predicate = re.search(r"@(%p\d+) bra", debug(sequence, "p a 0 100")[0])[1]
    session = debug(
        sequence, f"b {line('even')}", "c", "p w", f"p mask {predicate}", "p mask", "p l"
    )
    assert "Warp 0 has diverged: lanes 0,2,4," in session[1]
    assert "CTA ID:              (0, 0, 0)\nWarp ID:             0\n" in session[2]
    assert f"Active Mask:         [{'10' * 16}]" in session[2]
    assert re.fullmatch(
        rf"{predicate} as mask: ((01){{16}}|(10){{16}}) \[16 bits set\]\n", session[3]
    )
    assert "10" * 16 in session[4]
    assert line("even") in session[5] and "value += i;" in session[5]


def test_memory_takes_bare_hexadecimal_and_shows_unmapped_bytes_as_x(debug, sequence):
    address = int(re.search(r"twice_param_0 = (\w+)", debug(sequence, "p v")[0])[1], 16)
    rows = [row.split() for row in debug(sequence, f"p m {address - 16:x}")[0].splitlines()]
    assert [row[:2] for row in rows] == [[f"{address - 16 + 40 * i:016x}", "|"] for i in range(10)]
    mapped = [f"{i + 1:08x}{i:08x}" for i in range(0, 32, 2)]
    assert [word for row in rows for word in row[2:]] == ["X" * 16] * 2 + mapped + ["X" * 16] * 32


def test_break_and_remove_by_pc_do_not_move_the_program(debug, sequence):
    session = debug(sequence, "b 3", "b 5", "r 3", "p pc", "c", "p pc", "q")
    assert session[3] == "Current PC is 0\n"
    assert session.stops("Breakpoint 1") == []
    assert session[5] == "Current PC is 5\n"
    assert session.numbers("result") == DOUBLED


def test_jump_skips_a_store(debug, sequence):
    store = next(
        int(pc) for pc, text in instructions(debug(sequence, "p a 0 100")[0]) if "st." in text
    )
    session = debug(sequence, f"b {store}", "c", f"j {store + 1}", "p pc", "c")
    assert session[3] == f"Current PC is {store + 1}\n"
    assert session.numbers("result") == list(range(32))


def test_watch_list_and_clear(debug, sequence):
    address = int(re.search(r"twice_param_0 = (\w+)", debug(sequence, "p v")[0])[1], 16) + 20
    watch = f"watch global address {address:#x} s32[2]"
    session = debug(sequence, watch, "list", "c", "p watch 1", "clear 1", "list")
    assert session[0].startswith(f"set #1: {watch} - 8 bytes")
    assert session[1].startswith(f"#1 - {watch}")
    assert re.findall(r"old value = (\d+), new value = (\d+)", session[2]) == [
        ("5", "10"),
        ("6", "12"),
    ]
    assert session.stops("Watchpoint #1") == [(0, 5)]
    assert [row.split()[-1] for row in session[3].splitlines()[1:]] == ["10", "12"]
    assert session[5] == "No breakpoints or watchpoints.\n"


def test_stops_at_a_fault_in_the_thread_and_frame_that_made_it(debug, sequence, line):
    session = debug(sequence, "c", "bt", "s", args=["fault"], errors=True)
    assert session.stops(r"Stopped at the fault \(invalid-address\)") == [(0, 37)]
    assert "0xdeadbee0" in session.stderr
    assert re.search(
        rf"2 stack frames\nframe 0: .* clear\(int\*\) at .*{line('bad store')}\n", session[1]
    )
    assert "frame 1: " in session[1] and "segfault(int*, int*)" in session[1]
    assert "status cudaErrorIllegalAddress" in session.stdout
    assert session.returncode == 3


def test_configure_ocelot_turns_the_debugger_on(margay, spaces):
    (margay.folder / "configure.ocelot").write_text(
        '{\n\ttrace: {\n\t\tdebugger: {\n\t\t\tenabled: True,\n\t\t\tkernelFilter: "mirror",\n'
        "\t\t\talwaysAttach: false\n\t\t}\n\t}\n}\n"
    )
    result = margay("run", spaces, input="c\n" * 5)
    assert (
        re.findall(r"Attaching debugger to kernel '\D*(mirror|greet)", result.stdout)[0] == "mirror"
    )
    assert "greet" not in result.stdout


def test_always_attach_stops_at_every_launch(margay, spaces):
    (margay.folder / "configure.ocelot").write_text(
        "{ trace: { debugger: { enabled: true, alwaysAttach: true } } }"
    )
    result = margay("run", spaces, input="c\n" * 5)
    kernels = re.findall(r"Attaching debugger to kernel '\D*(mirror|greet)", result.stdout)
    assert kernels == ["mirror", "greet", "mirror"]


def test_kernel_and_launch_options_choose_where_to_stop(debug, spaces):
    assert "'other::greet()'" in debug(spaces, options=["--kernel=greet"]).opening
    session = debug(spaces, "p param 0 s32", options=["--kernel=mirror", "--launch=2"])
    assert session[0].split()[-1] == "2000"
