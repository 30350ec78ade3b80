"""Shares the width of a table of results among its columns, so that all are in view if they can be."""

from typing import NamedTuple

import numpy as np
from PySide6.QtGui import QFontMetrics

from engine.figures.sheet import Sheet
from gui.results.sheet_painting import MARK_WIDTH

# In characters
_LONGEST_NAME = 40
_SHORTEST_NAME = 16
_SHORTEST_INTERVAL = 12
_PADDING = 20  # of a cell, in pixels. Qt would also keep room for a sort mark in every column.
_BOLDER = 0.16  # how much wider text may be in bold
_MEASURED = 60  # rows
_MOST_WRAPPED = 200  # rows


class Columns(NamedTuple):
    headings: list[str]
    widths: list[int]


class ColumnWidths:
    """Measures rows all through the sheet, since a search or a sort can bring any of them into view."""

    def __init__(self, sheet: Sheet, metrics: QFontMetrics) -> None:
        self._sheet = sheet
        self._metrics = metrics
        self._character = metrics.averageCharWidth()
        count = len(sheet.rows)
        rows = [sheet.rows[row] for row in np.linspace(0, count - 1, min(count, _MEASURED)).astype(int).tolist()]
        self._cells = [self._widest([str(row[at]) for row in rows]) for at in range(len(sheet.headings))]
        if sheet.intervals is not None:
            self._cells = [min(width, _LONGEST_NAME * self._character) for width in self._cells]
            self._cells[sheet.intervals.column] = _SHORTEST_INTERVAL * self._character
        for at in (0, *sheet.toned[:-1]) if sheet.looks else ():
            self._cells[at] += round((self._cells[at] - _PADDING) * _BOLDER)
        for at in sheet.toned[-1:]:
            self._cells[at] += MARK_WIDTH
        self.natural = self._under([heading.text for heading in sheet.headings])

    def within(self, room: int) -> Columns:
        """Where room is short, headings take two lines, and then the longest names give way.

        Spare room goes to the drawn intervals if there are any, and otherwise to all columns alike.
        """
        headings = self.natural.headings
        widths = list(self.natural.widths)
        if sum(widths) > room:
            headings, widths = self._under(list(map(self._folded, headings, self._cells)))
        if names := [at for at, heading in enumerate(self._sheet.headings) if not heading.numeric]:
            longest = max(names, key=widths.__getitem__)
            least = min(widths[longest], _SHORTEST_NAME * self._character)
            widths[longest] = max(widths[longest] - max(sum(widths) - room, 0), least)
        wide = [self._sheet.intervals.column] if self._sheet.intervals else range(len(widths))
        spare = max(room - sum(widths), 0) // max(len(wide), 1)
        return Columns(headings, [width + spare * (at in wide) for at, width in enumerate(widths)])

    def too_long(self, widths: list[int]) -> set[int]:
        """The rows with a name that is wider than its column. A long sheet has tooltips instead."""
        sheet = self._sheet
        tight = [
            at for at, heading in enumerate(sheet.headings) if not heading.numeric and self._cells[at] > widths[at]
        ]
        if not tight or len(sheet.rows) > _MOST_WRAPPED:
            return set()
        return {k for k, row in enumerate(sheet.rows) if any(self._widest([str(row[at])]) > widths[at] for at in tight)}

    def _widest(self, texts: list[str]) -> int:
        return max(map(self._metrics.horizontalAdvance, texts), default=0) + _PADDING

    def _under(self, headings: list[str]) -> Columns:
        widths = [self._widest(heading.split("\n")) for heading in headings]
        return Columns(headings, list(map(max, widths, self._cells)))

    def _folded(self, heading: str, cells: int) -> str:
        """Broken at the space that makes its column narrowest, if any does."""
        folds = [f"{heading[:at]}\n{heading[at + 1 :]}" for at, letter in enumerate(heading) if letter == " "]
        return min([heading, *folds], key=lambda text: max(self._widest(text.split("\n")), cells))
