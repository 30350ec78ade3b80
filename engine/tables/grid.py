"""Rows of cells from a file, before it is known which of them are data."""

from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

Row = Sequence[str]
Progress = Callable[[float], object]  # told the share done; may raise to cancel
HEAD_ROWS = 200  # looked at to find the separator and the header


class Grid(NamedTuple):
    head: list[Row]  # the first rows
    chunks: Iterator[list[Row]]  # every row from the first, a block at a time; cells are not yet trimmed
    height: int  # rows, at most
    separator: str | None = None  # None for a worksheet
    sheet: str = ""
    sheets: tuple[str, ...] = ()
