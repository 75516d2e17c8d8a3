"""Keeps gdb supplied with the symbols of device code."""

import os

import gdb
from margay import proxy

_loaded: set[str] = set()
_by_object: dict[str, set[str]] = {}
_waiting: list[str] = []


def _quoted(path: str) -> str:
    return '"' + path.replace("\\", "\\\\").replace('"', '\\"') + '"'


def load(paths: list[str]) -> None:
    for path in paths:
        if path not in _loaded:
            _loaded.add(path)
            proxy.quietly(f"add-symbol-file {_quoted(path)}")


def _on_new_objfile(event: gdb.NewObjFileEvent) -> None:
    objfile = event.new_objfile
    if objfile.owner or objfile.username in _loaded or not os.path.isfile(objfile.filename):
        return
    _waiting.append(objfile.filename)
    # In the middle of an exec gdb does not know the registers, and new symbols would need them.
    if objfile.filename != objfile.progspace.filename or not gdb.selected_inferior().pid:
        catch_up()


def catch_up() -> None:
    while _waiting:
        _load_for(_waiting.pop())


def _load_for(path: str) -> None:
    try:
        answer = proxy.ask("object", path=path)
    except gdb.GdbError as error:
        answer = {"problems": [str(error)]}
    for problem in answer.get("problems", []):
        gdb.write(f"margay: {problem}\n", gdb.STDERR)

    # A program that has been rebuilt has new shadows.
    shadows = answer.get("shadows", [])
    before = _by_object.get(path, set())
    _by_object[path] = set(shadows)
    load(shadows)
    for stale in before.difference(*_by_object.values()) & _loaded:
        proxy.quietly(f"remove-symbol-file {_quoted(stale)}")


def _on_free_objfile(event: gdb.FreeObjFileEvent) -> None:
    _loaded.discard(event.objfile.username)


def register() -> None:
    gdb.events.new_objfile.connect(_on_new_objfile)
    gdb.events.free_objfile.connect(_on_free_objfile)
