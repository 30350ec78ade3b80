"""A column's cells with their notation, typed on first use. Tables that share it share that work."""

import re
from collections.abc import Callable, Hashable
from typing import Any, TypeVar

import numpy as np

from engine.tables.cells import BETWEEN, EXACT, Cells, digest, mostly, packed, stored, written
from engine.tables.durations import are_durations
from engine.tables.labels import Labels, merged_spellings, parse_labels, spells_yes_no
from engine.tables.notation import Kind, Notation, Parsed, each_folded
from engine.tables.numerals import BELOW_SIGNS, MARKS, are_bare_numbers, is_amount, is_plain, number, parse_numbers
from engine.tables.spellings import identities

T = TypeVar("T")
# A leading zero, or more digits than a float holds.
_IDENTIFIER = re.compile(rf"{BETWEEN}(?:0[0-9]+|{EXACT}?[0-9]{{16,}}){BETWEEN}")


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
        year_first = "" if notation.year_first is None else str(notation.year_first)
        self.digest = digest(cells.digest, f"{notation!r}{year_first}".encode("utf-8", "replace"))

    def numbers(self) -> Parsed:
        return self.once("numbers", lambda: parse_numbers(self.cells, self.notation))

    def below_limit(self) -> np.ndarray:
        """A mask of the cells such as `<10`, for which `numbers` gives the limit."""
        return self.once("below limit", self._below_limit)

    def _below_limit(self) -> np.ndarray:
        return np.logical_or.reduce([self.holding(sign) for sign in BELOW_SIGNS]) & ~np.isnan(self.numbers().values)

    def holding(self, part: str) -> np.ndarray:
        """A mask of the cells that were written with `part` in them."""
        mask = np.zeros(len(self.cells), bool)
        mask[[row for row, _ in self.cells.holding(part)]] = True
        return mask

    def marked_text(self) -> str:
        """The blocks that hold more than bare numbers, in which to look for units."""
        return " ".join(block.text for block in self.cells.blocks if not is_plain(block.text))

    def dates(self) -> Parsed:
        from engine.tables.date_columns import parse_dates  # not needed for the first plot

        return self.once("dates", lambda: parse_dates(self.cells, self.notation))

    def labels(self) -> Labels:
        return self.once("labels", lambda: parse_labels(self.cells, self.notation))

    def identities(self) -> np.ndarray:
        return self.once("identities", lambda: identities(self.cells, self.notation.missing_labels()))

    def merged_spellings(self) -> list[list[str]]:
        return self.once("merged spellings", lambda: merged_spellings(self.cells, self.notation))

    def present(self, names: tuple[str, ...]) -> list[str]:
        """The labels that are not markers of a missing value."""
        missing = self.notation.missing_values()
        return [name for name, plain in zip(names, each_folded(names), strict=True) if plain not in missing]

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
        bare = not self.notation.missing and are_bare_numbers(sample)
        cells = sample if bare else self.present(tuple(sample))
        two_labels = len(set(cells[:50])) < 20 and spells_yes_no(map(written, set(cells)))
        if two_labels and (not confirm or spells_yes_no(self.present(self.labels().names))):
            return "yes_no"
        from engine.tables.date_columns import are_dates, are_dates_in_digits  # not needed for the first plot

        if are_dates_in_digits(cells):
            return "date"
        few = cells[:: 1 + len(cells) // 400]
        if cells and (bare or mostly(is_amount, few) or are_durations(cells)):
            return "text" if _IDENTIFIER.search(BETWEEN.join(["", *cells, ""])) else "number"
        return "date" if are_dates(cells) else "text"
