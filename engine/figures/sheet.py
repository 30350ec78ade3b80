"""A table of results as plain data."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, Literal, NamedTuple

import numpy as np
from numpy.typing import NDArray

from engine.figures.marks import Values


class Heading(NamedTuple):
    text: str
    tip: str = ""  # one sentence on what the column means
    numeric: bool = True
    keys: Values | None = None  # by which the rows can be sorted


class Intervals(NamedTuple):
    """An estimate and its interval for each row, drawn in `column` on a scale from 0 to 1 in place of its text.

    A row with none has NaN.
    """

    column: int
    low: Values
    middle: Values
    high: Values
    hollow: NDArray[np.bool_]
    null: float | None = None  # where a line marks no difference
    ticks: Sequence[tuple[float, str]] = ()  # shown in place of the column's heading


Tone = Literal["good", "bad", "unsure", "neutral"]


class RowLook(NamedTuple):
    """A `section` heads the rows below it. A row that `leads` starts a block, whose other first cells are notes.

    The `tone` colours the row's interval and its cells in the sheet's `toned` columns. The last of those gets its mark.
    """

    tone: Tone = "neutral"
    section: bool = False
    leads: bool = True


class LazyRows(Sequence[Sequence[str]]):
    """Rows that are written only when they are read. Writing one must be quick: the window does it as it scrolls."""

    def __init__(self, count: int, write: Callable[[int], Sequence[str]]) -> None:
        self._places, self._write = range(count), write

    def __len__(self) -> int:
        return len(self._places)

    def __getitem__(self, place: Any) -> Any:
        chosen = self._places[place]
        return [self._write(each) for each in chosen] if isinstance(chosen, range) else self._write(chosen)


@dataclass(frozen=True, eq=False)
class Sheet:
    """With `names`, one for each row, the rows can be searched and selected, and the page is told which are."""

    headings: Sequence[Heading]
    rows: Sequence[Sequence[str]]
    names: Sequence[str] = ()
    selected: Sequence[str] = ()
    intervals: Intervals | None = None
    looks: Sequence[RowLook] = ()  # one for each row, or none
    toned: Sequence[int] = ()


SELECTED = "selected"  # among a page's picks: the names of the selected rows
