"""`cuda lanes` and `cuda matrix`: many values at a glance."""

from collections.abc import Iterator, Sequence
from itertools import groupby
from typing import NamedTuple

import gdb
from margay import focus
from margay.values import dereferenced

MAX_ELEMENTS = 65536


def text_of(value: gdb.Value) -> str:
    return str(value.format_string(pretty_structs=False, pretty_arrays=False, deref_refs=True))


def write_table(rows: Sequence[Sequence[str]], left_aligned: range) -> None:
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    for row in rows:
        cells = (
            cell.ljust(width) if index in left_aligned else cell.rjust(width)
            for index, (cell, width) in enumerate(zip(row, widths, strict=True))
        )
        gdb.write("  ".join(cells).rstrip() + "\n")


def frames() -> Iterator[gdb.Frame]:
    frame: gdb.Frame | None = gdb.newest_frame()
    while frame:
        yield frame
        frame = frame.older()


def calls_of(function: str | None) -> list[gdb.Frame]:
    """The thread's calls of a function, outermost first."""
    return [frame for frame in frames() if frame.name() == function][::-1]


class LaneValue(NamedTuple):
    current: bool
    state: str
    value: str


class Lanes(gdb.Command):  # type: ignore[misc]
    """Show an expression's value in each lane of the focused warp.
    Usage: cuda lanes EXPR

    Each lane evaluates EXPR in its own call of the selected frame's function.
    Neighbouring lanes that agree share a row."""

    def __init__(self) -> None:
        super().__init__("cuda lanes", gdb.COMMAND_DATA, gdb.COMPLETE_EXPRESSION)

    def invoke(self, argument: str, from_tty: bool) -> None:
        if not argument:
            raise gdb.GdbError("Usage: cuda lanes EXPR")
        lanes = focus.lanes()
        selected = gdb.selected_frame()
        function = selected.name()
        recursion = calls_of(function).index(selected)

        values = {}
        for lane in lanes:
            value = ""
            if lane["state"] != "exited":
                with focus.visiting(lane["lane"]):
                    value = self._evaluate(argument, function, recursion, lane["current"])
            values[lane["lane"]] = LaneValue(lane["current"], lane["state"], value)

        rows = [["", "Lanes", "First ThreadIdx", "State", argument]]
        for (current, state, value), group in groupby(lanes, lambda lane: values[lane["lane"]]):
            first, *rest = group
            numbers = f"{first['lane']}-{rest[-1]['lane']}" if rest else str(first["lane"])
            rows.append(["*" if current else "", numbers, first["thread"], state, value])
        write_table(rows, left_aligned=range(3, 5))

    @staticmethod
    def _evaluate(expression: str, function: str | None, recursion: int, is_focus: bool) -> str:
        calls = calls_of(function)
        if recursion >= len(calls):
            return f"<not in this call of {function}>"
        calls[recursion].select()
        try:
            return text_of(gdb.parse_and_eval(expression))
        except gdb.error as error:
            if is_focus:
                raise gdb.GdbError(str(error)) from None
            return f"<{error}>"


def is_array(type_: gdb.Type) -> bool:
    return bool(type_.strip_typedefs().code == gdb.TYPE_CODE_ARRAY)


def length_of(array: gdb.Type) -> int | None:
    """None for a pointer, and for an array of unknown size."""
    return array.strip_typedefs().range()[1] + 1 if is_array(array) and array.sizeof else None


def rows_of(matrix: gdb.Value, rows: int, columns: int) -> Iterator[gdb.Value]:
    """Each row as an array, so that gdb reads it in one piece."""
    matrix = dereferenced(matrix)
    outer = matrix.type.strip_typedefs()
    if outer.code not in (gdb.TYPE_CODE_PTR, gdb.TYPE_CODE_ARRAY):
        raise gdb.GdbError(f"A matrix must be an array or a pointer, not {matrix.type}.")

    inner = outer.target()
    has_rows = is_array(inner)
    element = inner.strip_typedefs().target() if has_rows else inner
    if element.strip_typedefs().code == gdb.TYPE_CODE_VOID:
        raise gdb.GdbError("Cast a void pointer to the type of its elements first.")
    width = length_of(inner) or columns
    length = length_of(outer)
    if columns > width or (length is not None and (rows if has_rows else rows * columns) > length):
        raise gdb.GdbError(f"{rows} rows of {columns} do not fit in {matrix.type}.")

    address = matrix.address if is_array(outer) else matrix
    if address is None:
        raise gdb.GdbError("The matrix is not in memory.")
    for row in range(rows):
        start = address.cast(element.pointer()) + row * width
        yield start.cast(element.array(columns - 1).pointer()).dereference()


def cell_text(value: gdb.Value) -> str:
    plain = value.type.strip_typedefs()
    is_byte = plain.code in (gdb.TYPE_CODE_INT, gdb.TYPE_CODE_CHAR) and plain.sizeof == 1
    return str(int(value)) if is_byte else text_of(value)


class Matrix(gdb.Command):  # type: ignore[misc]
    """Show an array, or what a pointer points to, as a table.
    Usage: cuda matrix EXPR ROWS COLS

    Rows follow one another in memory. If EXPR has rows of its own, as a two-dimensional
    array or a pointer to an array does, its top left corner is shown.
    ROWS and COLS are expressions without spaces."""

    def __init__(self) -> None:
        super().__init__("cuda matrix", gdb.COMMAND_DATA, gdb.COMPLETE_EXPRESSION)

    def invoke(self, argument: str, from_tty: bool) -> None:
        words = argument.rsplit(maxsplit=2)
        if len(words) != 3:
            raise gdb.GdbError("Usage: cuda matrix EXPR ROWS COLS")
        try:
            matrix, rows, columns = map(gdb.parse_and_eval, words)
            write_table(self._cells(matrix, int(rows), int(columns)), left_aligned=range(0))
        except gdb.error as error:
            raise gdb.GdbError(str(error)) from None

    @staticmethod
    def _cells(matrix: gdb.Value, rows: int, columns: int) -> list[list[str]]:
        if rows < 1 or columns < 1 or rows * columns > MAX_ELEMENTS:
            raise gdb.GdbError(f"A matrix is shown with from 1 to {MAX_ELEMENTS} elements.")
        table = [["", *(f"[{column}]" for column in range(columns))]]
        for index, row in enumerate(rows_of(matrix, rows, columns)):
            row.fetch_lazy()
            table.append([f"[{index}]", *(cell_text(row[column]) for column in range(columns))])
        return table


def register_commands() -> None:
    Lanes()
    Matrix()
