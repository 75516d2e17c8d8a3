"""`set cuda` and `show cuda`."""

import gdb
from margay import proxy

SCOPES = ["none", "application", "all"]


class Prefix(gdb.Command):  # type: ignore[misc]
    """Settings for debugging kernels."""

    def __init__(self, verb: str) -> None:
        self.verb = verb
        super().__init__(f"{verb} cuda", gdb.COMMAND_DATA, gdb.COMPLETE_NONE, prefix=True)

    def invoke(self, argument: str, from_tty: bool) -> None:
        if argument:
            raise gdb.GdbError(
                f'margay has no setting "{argument.split()[0]}". Try "help set cuda".'
            )
        gdb.execute(f"help {self.verb} cuda")


class Setting(gdb.Parameter):  # type: ignore[misc]
    def __init__(self, name: str, what: str, values: list[str], details: str) -> None:
        self.name = name
        self.set_doc, self.show_doc, self.__doc__ = f"Set {what}.", f"Show {what}.", details
        super().__init__(f"cuda {name}", gdb.COMMAND_DATA, gdb.PARAM_ENUM, values)

    def get_set_string(self) -> str:
        proxy.ask("set", name=self.name, value=self.value)
        return ""


def register() -> None:
    Prefix("set")
    Prefix("show")
    details = '"application" is every kernel, and "all" adds copies and fills.'
    Setting("break_on_launch", "which of the device's work stops the program", SCOPES, details)
    Setting("kernel_events", "which of the device's work is announced", SCOPES, details)
    Setting(
        "api_failures",
        "what happens when a CUDA call fails",
        ["ignore", "hide", "stop"],
        '"stop" stops the host thread inside the call, and the others let it go on.',
    )
