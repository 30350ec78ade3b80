"""What the XML of a sheet says and the workbook library does not: merged cells, hidden rows, unsaved formulas."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from itertools import chain, repeat

from engine.tables.cells import EXACT
from engine.tables.notation import UNSAVED

_MERGED = re.compile(rb"""mergeCell ref=["']([A-Z]{1,3})([0-9]{1,7}):\1([0-9]{1,7})["']""")
_HIDDEN = re.compile(rb"""<(?:\w+:)?row\s(?=[^<>]*hidden=["'](?:1|true))[^<>]*?\br=["']([0-9]{1,7})""")
_UNSAVED = re.compile(
    rb"""<c (?![^<>]*t="str")[^<>]*?\br="([A-Z]{1,3})([0-9]{1,7})"[^<>]*><f\b[^<>]*(?:/>|>[^<>]*</f>)"""
    rb"(?:<v ?/>|<v></v>)?</c>"
)
_ODS_SPANNED = re.compile(rb"""number-(rows|columns)-spanned=["']([0-9]{1,7})""")
_ODS_HIDDEN = re.compile(rb"""visibility=["'](?:collapse|filter)""")
_MOST_ROWS = 2**20  # of a sheet


def column_number(letters: bytes) -> int:
    """A is 1."""
    return sum((letter - 64) * 26**place for place, letter in enumerate(reversed(letters[:8])))


@dataclass
class SheetMarks:
    """Rows and columns count from 0."""

    merged: list[tuple[int, int, int]] = field(default_factory=list)  # the column, first row and last row of each
    hidden: list[int] = field(default_factory=list)
    unsaved: dict[int, list[int]] = field(default_factory=dict)  # columns, by row

    def scan(self, xml: bytes) -> None:
        """Takes in some whole rows of an xlsx sheet."""
        if b"mergeCell" in xml:
            found = _MERGED.findall(xml)
            self.merged += [(column_number(name) - 1, int(first) - 1, int(last) - 1) for name, first, last in found]
        if b"hidden=" in xml:
            self.hidden += [int(row) - 1 for row in _HIDDEN.findall(xml)]
        if b"<f" in xml:
            for name, row in _UNSAVED.findall(xml):
                self.unsaved.setdefault(int(row) - 1, []).append(column_number(name) - 1)

    def note_ods_cell(self, attributes: bytes, row: int, column: int) -> None:
        spans = dict(_ODS_SPANNED.findall(attributes))
        if int(spans.get(b"columns", 1)) == 1:
            self.merged.append((column, row, row + int(spans.get(b"rows", 1)) - 1))

    def note_ods_rows(self, attributes: bytes, first: int, repeats: int) -> None:
        if _ODS_HIDDEN.search(attributes):
            self.hidden += range(first, min(first + repeats, _MOST_ROWS))

    def applied(self, rows: Iterable[list[str]], height: int) -> Iterator[list[str]]:
        """The rows, with a merged cell in each that it spans and a marker for each unsaved formula."""
        if not self.merged and not self.unsaved:
            yield from rows
            return
        starting: dict[int, list[tuple[int, int]]] = {}
        for column, first, last in sorted(self.merged):
            starting.setdefault(first, []).append((column, last))
        spanning: dict[int, tuple[str, int]] = {}  # the cell and its last row, by column
        width = 1 + max(map(max, self.unsaved.values()), default=-1)
        for index, given in zip(range(height), chain(rows, repeat([])), strict=False):
            row = given + [""] * (width - len(given))
            for column in self.unsaved.get(index, ()):
                row[column] = UNSAVED
            spanning = {column: span for column, span in spanning.items() if span[1] >= index and column < len(row)}
            for column, (cell, _) in spanning.items():
                row[column] = row[column] or cell
            for column, last in starting.get(index, ()):
                if column < len(row) and _is_label(row, column):
                    spanning[column] = row[column], last
            yield row


def _is_label(row: list[str], column: int) -> bool:
    """A merged amount, such as an order's total beside its items, must count once. A year or an id leads its row."""
    amount = row[column].startswith(EXACT) and row[column].count("-") < 2
    return not amount or not any(row[:column])
