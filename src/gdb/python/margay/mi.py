"""cuda-gdb's MI commands."""

import gdb
from margay import focus, info, proxy

MI_AXES = {"block": "blockIdx", "thread": "threadIdx"}
FOCUS_ORDER = ("device", "sm", "warp", "lane", "kernel", "grid", "block", "thread")


class Info(gdb.MICommand):  # type: ignore[misc]
    def __init__(self, topic: str) -> None:
        self.topic = topic
        super().__init__(f"-cuda-info-{topic}")

    def invoke(self, arguments: list[str]) -> proxy.Answer:
        table = info.table(self.topic, " ".join(arguments))
        keys = [key for key, _ in table["columns"]]
        return {
            f"InfoCuda{self.topic.title()}Table": {
                "nr_rows": len(table["rows"]),
                "nr_cols": len(keys),
                "hdr": [{"col_name": key, "colhdr": title} for key, title in table["columns"]],
                "body": [dict(zip(keys, row, strict=True)) for row in table["rows"]],
            }
        }


def _frame() -> proxy.Answer:
    frame = gdb.selected_frame()
    fields = {"level": frame.level(), "addr": f"{frame.pc():#018x}", "func": frame.name() or "??"}
    place = frame.find_sal()
    if place.symtab:
        fields |= {"file": place.symtab.filename, "fullname": place.symtab.fullname()}
        fields |= {"line": place.line}
    return fields


class Focus(gdb.MICommand):  # type: ignore[misc]
    def invoke(self, arguments: list[str]) -> proxy.Answer:
        answer = focus.query_or_switch(" ".join(arguments))
        named = [axis for axis in FOCUS_ORDER if axis in arguments]
        axes = named if named and not answer["switches"] else FOCUS_ORDER
        result = {"CudaFocus": {MI_AXES.get(axis, axis): answer["position"][axis] for axis in axes}}
        return result | {"frame": _frame()} if answer["switches"] else result


def register() -> None:
    for topic in info.TOPICS:
        Info(topic)
    Focus("-cuda-focus-query")
    Focus("-cuda-focus-switch")
