"""`info cuda`."""

import gdb
from margay import proxy

TOPICS = {
    "devices": "the device",
    "sms": "the SMs that hold a block",
    "kernels": "the kernels in progress",
    "blocks": "the blocks that have not finished",
    "threads": "the threads that have not exited",
    "warps": "the warps of the SM in focus",
    "lanes": "the lanes of the warp in focus",
    "barriers": "the lanes that wait at a barrier or for their warp",
    "registers": "the registers of the thread in focus, in the selected frame",
}


def _kernel_arguments() -> str:
    frame = gdb.newest_frame()
    if not proxy.is_device_code(frame.pc()):
        return "..."
    while frame.older():
        frame = frame.older()
    function = frame.function()
    symbols = gdb.block_for_pc(int(function.value().address)) if function else []
    return ", ".join(f"{each.name}={_brief(each, frame)}" for each in symbols if each.is_argument)


def _brief(symbol: gdb.Symbol, frame: gdb.Frame) -> str:
    text: str = symbol.value(frame).format_string(summary=True, symbols=False)
    return text


def table(topic: str, words: str) -> proxy.Answer:
    has_frames = gdb.selected_thread() is not None
    answer = proxy.ask(
        "info",
        topic=topic,
        words=words,
        arguments=_kernel_arguments() if has_frames and topic == "kernels" else "",
        frame=int(gdb.selected_frame().read_register("rsp")) % 2**64 if has_frames else 0,
    )
    if "absent" in answer:
        return {"text": f"No CUDA {topic}.\n", "columns": [], "rows": []}
    return answer


class InfoCuda(gdb.Command):  # type: ignore[misc]
    """List what the GPU is doing."""

    def __init__(self) -> None:
        super().__init__("info cuda", gdb.COMMAND_STATUS, gdb.COMPLETE_NONE, prefix=True)

    def invoke(self, argument: str, from_tty: bool) -> None:
        raise gdb.GdbError(f"Usage: info cuda {'|'.join(TOPICS)}")


class Topic(gdb.Command):  # type: ignore[misc]
    def __init__(self, topic: str) -> None:
        self.topic = topic
        words = "NAME" if topic == "registers" else "AXIS COORDINATE"
        self.__doc__ = f"List {TOPICS[topic]}.\nUsage: info cuda {topic} [{words}]..."
        super().__init__(f"info cuda {topic}", gdb.COMMAND_STATUS, gdb.COMPLETE_NONE)

    def invoke(self, argument: str, from_tty: bool) -> None:
        gdb.write(table(self.topic, argument)["text"])


def register() -> None:
    InfoCuda()
    for topic in TOPICS:
        Topic(topic)
