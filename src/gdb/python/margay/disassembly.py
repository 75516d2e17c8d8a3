"""Shows device instructions in `x/i`, `disassemble` and IDEs."""

from gdb.disassembler import (
    DisassembleInfo,
    Disassembler,
    DisassemblerResult,
    register_disassembler,
)

from margay import proxy

INSTRUCTION_BYTES = 16


class DeviceCode(Disassembler):  # type: ignore[misc]
    def __call__(self, info: DisassembleInfo) -> DisassemblerResult | None:
        if not proxy.is_device_code(info.address):
            return None
        text = (
            proxy.ask("instruction", address=info.address).get("text")
            or "(no instruction is loaded here)"
        )
        return DisassemblerResult(INSTRUCTION_BYTES - info.address % INSTRUCTION_BYTES, text)


def register() -> None:
    register_disassembler(DeviceCode("margay"))
