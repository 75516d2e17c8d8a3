"""Sets gdb up for margay."""

import os
import shlex

import gdb
from margay import (
    breakpoints,
    disassembly,
    focus,
    info,
    mi,
    proxy,
    running,
    settings,
    shadows,
    tables,
    values,
)

FIRST_SPARE_FD = 7  # As in proxy/start_script.h.


def start() -> None:
    # The program shares gdb's streams as they are now: under DAP, not the ones it started with.
    for stream in range(3):
        os.dup2(stream, FIRST_SPARE_FD + stream)

    command = shlex.join([os.environ.pop("MARGAY_GDB_SELF"), "gdb-proxy"])
    proxy.quietly(
        "set sysroot /",
        "set remotetimeout unlimited",
        "set breakpoint pending on",  # A kernel may be in a library that is loaded later.
        "set breakpoint always-inserted on",  # A watchpoint belongs to the focus that set it.
        "skip -rfunction ^dim3::dim3",  # So that `step` at a launch goes straight to the kernel.
        f"target extended-remote | exec {command}",
    )

    for part in (shadows, breakpoints, running, focus, info, settings, mi, disassembly):
        part.register()
    values.register_printers()
    tables.register_commands()
    gdb.set_convenience_variable("_margay", True)
