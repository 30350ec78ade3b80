"""A column's cells with their notation, typed on first use. Tables that share it share that work."""

import re
from collections.abc import Callable, Hashable
from typing import Any, TypeVar

from engine.tables.cells import Cells, digest, packed, stored, written
from engine.tables.dates import are_dotted_months, are_short_months, is_date, parse_dates
from engine.tables.labels import Labels, parse_labels, spells_yes_no
from engine.tables.notation import Kind, Notation, Parsed, folded
from engine.tables.numerals import MARKS, is_number, number, parse_numbers

T = TypeVar("T")
_LEADING_ZERO = re.compile(r"0[0-9]+")


class Remembering:
    """Keeps results. `functools.cached_property` would make the window wait for a lock that a worker holds."""

    def __init__(self) -> None:
        self._results: dict[Hashable, Any] = {}

    def once(self, key: Hashable, compute: Callable[[], T]) -> T:
        results = self._results
        if key not in results:
            results[key] = compute()
        return results[key]

    def known(self, key: Hashable) -> Any:
        """The result, or None if it has not been computed."""
        return self._results.get(key)

    def forget(self) -> None:
        """Let go of results, so that the steps kept for undo stay small."""
        self._results = {}


class Contents(Remembering):
    def __init__(self, cells: Cells, notation: Notation) -> None:
        super().__init__()
        self.cells = cells
        self.notation = notation
        self.digest = digest(cells.digest, repr(notation).encode("utf-8", "replace"))

    def numbers(self) -> Parsed:
        return self.once("numbers", lambda: parse_numbers(self.cells, self.notation))

    def dates(self) -> Parsed:
        return self.once("dates", lambda: parse_dates(self.cells, self.notation))

    def labels(self) -> Labels:
        return self.once("labels", lambda: parse_labels(self.cells, self.notation))

    def present(self, names: tuple[str, ...]) -> list[str]:
        """The labels that are not markers of a missing value."""
        missing = self.notation.missing_values()
        return [name for name in names if folded(name) not in missing]

    def cell_for(self, value: object) -> str:
        """A cell typed by hand. A number with the other decimal mark is kept as its value, and upsets no others."""
        cell = stored(value)
        if "." not in cell and "," not in cell:
            return cell
        readings = {mark: value for mark in MARKS if (value := number(cell, mark)) is not None}
        if (
            len(readings) == 1
            and self.likely_kind() == "number"
            and self.sampled_numbers().convention not in (None, *readings)
        ):
            return stored(*readings.values())
        return cell

    def sampled_numbers(self) -> Parsed:
        return self.once("sampled", lambda: parse_numbers(Cells(packed(self.cells.sample())), self.notation))

    def kind(self) -> Kind:
        return self.notation.kind or self.once("kind", lambda: self._evident_kind(confirm=True))

    def likely_kind(self) -> Kind:
        """Judged on a sample, so it takes no longer for a long column."""
        return self.notation.kind or self.once("likely kind", lambda: self._evident_kind(confirm=False))

    def _evident_kind(self, *, confirm: bool) -> Kind:
        """What most cells are, so that a typo is pointed out and does not turn numbers into labels."""
        sample = self.cells.sample()
        distinct = self.present(tuple({written(cell) for cell in sample}))
        if spells_yes_no(distinct) and (not confirm or spells_yes_no(self.present(self.labels().names))):
            return "yes_no"
        cells = self.present(tuple(sample[:: 1 + len(sample) // 400]))
        if 2 * sum(map(is_number, cells)) > len(cells) and not are_dotted_months(cells):
            return "text" if any(map(_LEADING_ZERO.fullmatch, distinct)) else "number"
        return "date" if 2 * sum(map(is_date, cells)) > len(cells) or are_short_months(cells) else "text"
