"""The `cuda` command: which device thread gdb's one GPU thread stands for."""

import contextlib
from collections.abc import Iterator
from typing import Any

import gdb
from margay import proxy

AXES = ("kernel", "grid", "block", "thread", "device", "sm", "warp", "lane")


def _ask(do: str, **fields: object) -> proxy.Answer:
    answer = proxy.ask(do, **fields)
    if "absent" in answer:
        raise gdb.GdbError("Focus not set on any active CUDA kernel.")
    return answer


def query_or_switch(words: str, quiet: bool = False) -> proxy.Answer:
    answer = _ask("focus", words=words, quiet=quiet)
    if answer["switches"]:
        proxy.quietly("maintenance flush register-cache", "maintenance flush dcache")
        threads = gdb.selected_inferior().threads()
        next(thread for thread in threads if thread.ptid[1] == answer["gpu_thread"]).switch()
    return answer


def lanes() -> list[dict[str, Any]]:
    """Those of the focus's warp, each with "lane", "state", "thread" and "current"."""
    found: list[dict[str, Any]] = _ask("lanes")["lanes"]
    return found


@contextlib.contextmanager
def visiting(lane: int) -> Iterator[None]:
    """Moves the focus to another lane and back, unseen."""
    home = _ask("focus", words="")["position"]["lane"]
    thread, level = gdb.selected_thread(), gdb.selected_frame().level()

    def move(to: object) -> None:
        query_or_switch(f"lane {to}", quiet=True)

    def select_level() -> None:
        frame = gdb.newest_frame()
        while frame.level() < level and frame.older():
            frame = frame.older()
        frame.select()

    move(lane)
    try:
        select_level()
        yield
    finally:
        move(home)
        thread.switch()
        select_level()


def _run(words: str) -> None:
    answer = query_or_switch(words)
    if answer["switches"]:
        proxy.write_lines(answer["lines"])
        gdb.execute("frame")
        proxy.write_lines(answer["divergence"])
    else:
        gdb.write(answer["text"] + "\n")


class Cuda(gdb.Command):  # type: ignore[misc]
    """Print or switch the CUDA focus.
    Usage: cuda [kernel|grid|block|thread|device|sm|warp|lane [COORDINATE]]...
    With no coordinates it prints. Coordinates that are left out are kept:
      cuda kernel block thread
      cuda block (1,2,0) thread (5,6,0)
      cuda lane 7"""

    def __init__(self) -> None:
        super().__init__("cuda", gdb.COMMAND_RUNNING, gdb.COMPLETE_NONE, prefix=True)

    def invoke(self, argument: str, from_tty: bool) -> None:
        self.dont_repeat()
        _run(argument)


class Axis(gdb.Command):  # type: ignore[misc]
    def __init__(self, axis: str) -> None:
        self.axis = axis
        self.__doc__ = f"Print or switch the {axis} in focus.\nUsage: cuda {axis} [COORDINATE]..."
        super().__init__(f"cuda {axis}", gdb.COMMAND_RUNNING, gdb.COMPLETE_NONE)

    def invoke(self, argument: str, from_tty: bool) -> None:
        self.dont_repeat()
        _run(f"{self.axis} {argument}")


class Break(gdb.Command):  # type: ignore[misc]
    """Set a breakpoint whose condition is tested inside the emulator.
    Usage: cuda break LOCATION if CONDITION
    The condition may compute with floats, which gdb cannot compile."""

    def __init__(self) -> None:
        super().__init__("cuda break", gdb.COMMAND_BREAKPOINTS, gdb.COMPLETE_LOCATION)

    def invoke(self, argument: str, from_tty: bool) -> None:
        self.dont_repeat()
        try:
            gdb.execute(f"break {argument}", from_tty)
        except gdb.error as error:
            raise gdb.GdbError(str(error)) from None


def register() -> None:
    Cuda()
    Break()
    for axis in AXES:
        Axis(axis)
