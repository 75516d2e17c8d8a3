"""Scripts as people save them, and input that makes no sense."""

import random
import re

import pytest

MISTAKES = [
    ("stpe", 1, "unknown command 'stpe'"),
    ("s x", 3, "expected a count, not 'x'"),
    ("s 0", 3, "at least 1"),
    ("step 1 2", 8, "unexpected '2'"),
    ("c now", 3, "unexpected 'now'"),
    ("q!", 2, "unexpected '!'"),
    ("p", 2, "expected one of asm, reg"),
    ("print regs", 7, "not 'regs'"),
    ("j", 2, "expected a PC"),
    ("j 99999", 3, "there is no PC 99999"),
    ("j -1", 3, "not '-1'"),
    ("j 18446744073709551616", 3, "expected a PC"),
    ("b 99999", 3, "there is no PC 99999"),
    ("b spaces.cu:x", 3, "expected PC, FILE:LINE or a function"),
    ("b 3 if %nothing == 1", 8, "has no register '%nothing'"),
    ("b 3 if lane = 1", 13, "expected ==, !="),
    ("r 4", 3, "there is no breakpoint at"),
    ("clear 7", 7, "there is no watchpoint #7"),
    ("p m xyz", 5, "expected a hexadecimal address"),
    ("p m tile f33", 10, "unexpected 'f33'"),
    ("p global tile", 10, "is in shared memory"),
    ("p r 64", 5, "there is no thread 64"),
    ("watch global address 10 s32", 22, "global address 0x10 is not mapped"),
    ("watch visits u32[2]", 19, "is not mapped"),
    ("set mem visits u8 256", 19, "'256' is not a value of type u8"),
    ("set mem visits u32 1 2", 22, "is not mapped"),
    ("thread 64", 8, "out of range"),
    ("finish", 1, "returns to no caller"),
    ("source missing.txt", 8, "cannot read 'missing.txt'"),
    ("\x1b[2J", 1, r"unknown command '\x1b'"),
    ("s" + " " * 5000, 1, "over 4096 bytes"),
]


def test_each_mistake_is_named_and_placed_and_changes_nothing(margay, spaces):
    script = "".join(f"{command}\n" for command, _, _ in MISTAKES)
    result = margay("debug", spaces, input=script + "p pc\nlist\np m visits u32\n")
    messages = result.stderr.splitlines()
    for number, (message, (_, column, cause)) in enumerate(zip(messages, MISTAKES, strict=True), 1):
        assert message.startswith(f"margay: stdin:{number}:{column}: ") and cause in message
    assert re.search(r"Current PC is 0\nNo breakpoints or watchpoints.\n.*   0\n", result.stdout)
    assert result.returncode == 0


def test_crlf_and_a_byte_order_mark_read_like_a_clean_script(margay, sequence):
    clean = "s 2\n\n# a comment\n\tp pc \np a 0 1"
    saved = "\ufeff" + clean.replace("\n", "\r\n")
    (margay.folder / "my script.txt").write_bytes(saved.encode())
    expected = margay("debug", sequence, input=clean)
    assert "Current PC is 2" in expected.stdout and expected.stderr == ""
    assert margay("debug", sequence, input=saved) == expected
    assert margay("debug", sequence, input="source my script.txt\n") == expected


def test_a_sourced_script_ends_at_its_first_mistake(debug, margay, sequence):
    (margay.folder / "outer").write_text("source inner\ncontinue\n")
    (margay.folder / "inner").write_text("s\nbraek 5\ncontinue\n")
    (margay.folder / "loop").write_text("source loop\n")
    session = debug(sequence, "source outer", "source loop", "p pc", errors=True)
    assert "inner:2:1: unknown command" in session.stderr and "nest over 16 deep" in session.stderr
    assert session[2] == "Current PC is 1\n"


def test_input_after_quit_is_left_for_the_program(margay, sequence):
    result = margay("debug", "sh", "-c", '"$0" && cat', sequence, input="quit\nthe rest\n")
    assert result.stdout.endswith("status cudaSuccess\nthe rest\n")


def test_kill_ends_the_program(margay, sequence):
    result = margay("debug", sequence, input="kill\n")
    assert result.returncode == 137 and "result" not in result.stdout


STAYING = [
    "b", "r", "d", "watch", "watch reg", "clear", "list", "bt", "h", "p", "p a", "p r", "p m",
    "p mask", "p w", "p l", "p v", "p watch", "p shared", "p local", "p const", "p param", "block",
    "thread", "warp", "lane",
]  # fmt: skip
MOVING = ["s", "s", "n", "c", "finish"]
WORDS = [
    "0", "1", "2", "7", "31", "40", "400", "4294967296", "18446744073709551615", "-1", "0x",
    "ffffffffffffffff", "tile", "tile+8", "tile+", "+", "results", "visits", "weights", "%r1",
    "%rd2", "%p1", "%r2.f64", "%rd1.b128", ".", "s32", "f16", "b128", "u8[3]", "s32[0]", "[", "]",
    "(", ")", ",", "if", "lane", "==", "<", "&&", "read", "change", "global", "shared", "local",
    "address", "thread", "mirror", "triangle+3", ":28", "spaces.cu:", ":0", "#1", "{}", "%s%n",
    "\0", "\x7f", "é", "<<<", "::",
]  # fmt: skip


def junk(seed, verbs, count):
    choose = random.Random(seed)
    return "".join(
        " ".join(
            [choose.choice(verbs), *choose.choices(WORDS, k=choose.choice([0, 1, 1, 2, 3, 5]))]
        )
        + "\n"
        for _ in range(count)
    )


@pytest.mark.parametrize("seed", range(3))
def test_junk_never_advances_the_program(margay, spaces, mirrored, seed):
    script = junk(seed, STAYING + WORDS[:12], 3000) + "echo END\nblock 0 thread 0\np pc\n"
    result = margay("debug", spaces, input=script)
    assert result.returncode == 0
    assert all(re.match(r"margay: stdin:\d+:\d+: \S", text) for text in result.stderr.splitlines())
    ending = result.stdout.rpartition("END\n")[2]
    assert "Current PC is 0\n" in ending
    assert f"results {' '.join(map(str, mirrored))}\n" in ending


@pytest.mark.parametrize("seed", range(6))
def test_no_walk_through_the_program_changes_its_results(margay, spaces, mirrored, seed):
    result = margay("debug", spaces, input=junk(seed, STAYING + 2 * MOVING, 3000))
    assert result.returncode == 0
    assert f"results {' '.join(map(str, mirrored))}\n" in result.stdout


@pytest.mark.parametrize("seed", range(6))
def test_junk_that_changes_the_program_cannot_crash_margay(margay, spaces, seed):
    verbs = (
        STAYING + ["s", "s", "j", "set reg %r1", "set reg %rd2", "set m", "set shared 400 s32"] * 2
    )
    result = margay("debug", spaces, input=junk(seed, verbs, 2000) + "kill\n")
    assert result.returncode in (0, 3, 137)
