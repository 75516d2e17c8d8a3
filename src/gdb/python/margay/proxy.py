"""The channel to the proxy: a JSON object each way, in a private packet."""

import json
from typing import Any

import gdb

Answer = dict[str, Any]


def ask(do: str, **fields: object) -> Answer:
    """The answer has "absent" if it needs the GPU and the program has yet to use that."""
    connection = gdb.selected_inferior().connection
    if not isinstance(connection, gdb.RemoteTargetConnection):
        return {"absent": True}
    reply = connection.send_packet("qMargay:" + json.dumps({"do": do, **fields}).encode().hex())
    answer: Answer = json.loads(bytes.fromhex(reply.decode())) if reply else {"absent": True}
    if "error" in answer:
        raise gdb.GdbError(answer["error"])
    return answer


def ask_about_selected_thread(do: str, **fields: object) -> Answer:
    """The answer is empty on a host thread."""
    thread = gdb.selected_thread()
    answer = ask(do, thread=thread.ptid[1] if thread else 0, **fields)
    if "gpu_thread" in answer and not thread.name:
        thread.name = "margay-gpu"  # A gdb without XML is not told thread names.
    return answer


def is_device_code(address: int) -> bool:
    return address >> 60 == 6  # Region::Code, in shadow/address_map.h.


def write_lines(lines: list[str]) -> None:
    for line in lines:
        gdb.write(line + "\n")


def quietly(*commands: str) -> None:
    for command in commands:
        gdb.execute(command, to_string=True)
