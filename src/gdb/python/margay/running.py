"""Tells the proxy which command is running the program, and the user what the GPU did."""

import re

import gdb
from margay import breakpoints, proxy, shadows

STARTS = ("run", "start", "starti")
RESUMES = ("continue", "step", "next", "stepi", "nexti", "finish", "until", "advance")


def _setting(name: str) -> str:
    if not gdb.VERSION.startswith(("13.", "14.")):
        return gdb.parameter(name) or ""
    # Here gdb.parameter misses what --args and MI have set.
    sentence: str = gdb.execute(f"show {name}", to_string=True)
    return sentence.partition('"')[2].rpartition('"')[0]


def before_start() -> None:
    shadows.catch_up()
    program = gdb.current_progspace().filename
    if program:
        proxy.quietly(f"set remote exec-file {program}")
    arguments = _setting("args")
    redirects = re.search("[<>]", re.sub(r"""\\.|'[^']*'|"[^"]*\"""", "", arguments))
    proxy.ask(
        "run",
        terminal=_setting("inferior-tty"),
        literal_words=[] if redirects else gdb.string_to_argv(arguments),
    )


def before_resume(command: str) -> None:
    thread = gdb.selected_thread()
    if not thread or thread.is_running():
        return
    if command == "finish" and not gdb.selected_frame().older():
        return  # gdb will refuse it, and the next resume may be one that has no hook.
    proxy.ask_about_selected_thread("command", name=command)


def after_backtrace() -> None:
    answer = proxy.ask_about_selected_thread("launcher")
    if "kernel" in answer:
        first, *callers = answer["frames"] or ["an unknown place"]
        gdb.write(f"{answer['kernel']} was launched from {first}\n")
        proxy.write_lines([f"    called from {caller}" for caller in callers])


def _on_stop(event: gdb.StopEvent) -> None:
    news = proxy.ask_about_selected_thread("stopped")
    shadows.load(news.get("shadows", []))
    proxy.write_lines(news.get("lines", []))
    for passed in news.get("passed", []):
        for point, address in breakpoints.in_device_code():
            if address == passed["address"]:
                times = "once" if passed["hits"] == 1 else f"{passed['hits']} times"
                first = f", first in {passed['first']}" if passed["first"] else ""
                gdb.write(f"[Other threads passed breakpoint {point.number} {times}{first}]\n")


def _hook(name: str, call: str) -> None:
    proxy.quietly(f"define {name}\npython import margay.running; margay.running.{call}\nend")


def register() -> None:
    for command in STARTS:
        _hook(f"hook-{command}", "before_start()")
    for command in RESUMES:
        _hook(f"hook-{command}", f"before_resume({command!r})")
    _hook("hookpost-backtrace", "after_backtrace()")
    gdb.events.stop.connect(_on_stop)
