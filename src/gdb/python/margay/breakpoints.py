"""Tells the proxy about conditions, and the user about hits."""

import contextlib
from collections.abc import Iterator

import gdb
from margay import proxy

_sent: list[tuple[int, list[str]]] = []
_counts: dict[int, tuple[int, int]] = {}  # By number: hits, and hits still to ignore.


def in_device_code() -> Iterator[tuple[gdb.Breakpoint, int]]:
    for point in gdb.breakpoints():
        if point.enabled and point.type in (gdb.BP_BREAKPOINT, gdb.BP_HARDWARE_BREAKPOINT):
            for location in point.locations:
                if location.enabled and proxy.is_device_code(location.address):
                    yield point, location.address


def _send_conditions(deleted: gdb.Breakpoint | None = None) -> None:
    at: dict[int, list[str]] = {}
    for point, address in in_device_code():
        if point is not deleted:
            at.setdefault(address, []).append(point.condition)
    conditions = [(address, texts) for address, texts in at.items() if all(texts)]
    if conditions != _sent:
        proxy.ask("conditions", conditions=conditions)
        _sent[:] = conditions


def _on_change(point: gdb.Breakpoint) -> None:
    hits, ignored = _counts.get(point.number, (0, 0))
    _counts[point.number] = point.hit_count, point.ignore_count
    with contextlib.suppress(gdb.error):  # The program is running in the background.
        if point.hit_count <= hits:
            _send_conditions()
        elif not ignored and not point.silent:
            # This is the one event that comes before gdb prints the stop.
            proxy.write_lines(proxy.ask_about_selected_thread("hit").get("lines", []))


def register() -> None:
    gdb.events.breakpoint_created.connect(_on_change)
    gdb.events.breakpoint_modified.connect(_on_change)
    gdb.events.breakpoint_deleted.connect(_send_conditions)
