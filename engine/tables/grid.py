"""Rows of cells from a file, before it is known which of them are data."""

from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

from engine.errors import InputError, suggestion
from engine.tables.notation import folded

Row = Sequence[str]
Progress = Callable[[float], object]  # told the share done; may raise to cancel
HEAD_ROWS = 200  # looked at to find the separator and the header


class CellGrid(NamedTuple):
    head: list[Row]  # the first rows
    chunks: Iterator[list[Row]]  # every row from the first, a block at a time; cells are not yet trimmed
    height: int  # rows, at most
    separator: str | None = None  # None for a worksheet
    sheet: str = ""
    sheets: tuple[str, ...] = ()
    names: tuple[str, ...] | None = None  # where the file names its columns itself, and every row is data
    encoding: str = ""  # of a text file
    hidden: Sequence[int] = ()  # the numbers of the rows that a worksheet hides


def named_sheet(wanted: str, sheets: Sequence[str], file: str, noun: str = "sheet") -> str:
    for name in sheets:
        if folded(name) == folded(wanted):
            return name
    raise InputError(f'"{file}" has no {noun} "{wanted}". {suggestion(wanted, sheets)}', field="sheet")
