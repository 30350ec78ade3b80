"""Columns that a step has worked out. They hold arrays, and write their cells as text only when that is asked for."""

from collections.abc import Callable, Sequence
from functools import partial

import numpy as np

from engine.tables.cells import BLOCK_ROWS, EXACT, Block, Cells, digest, packed, stored, written
from engine.tables.contents import Contents
from engine.tables.labels import Labels, among
from engine.tables.notation import Kind, Notation, Parsed

_CELL_COST = 300  # fetching one cell costs about as much as unpacking this many


class _LazyCells(Cells):
    """`write` gives the cells of any rows."""

    def __init__(self, rows: int, fingerprint: bytes, write: Callable[[np.ndarray], list[str]]) -> None:
        self._starts = [*range(0, rows, BLOCK_ROWS), rows]
        self.digest = fingerprint
        self._write = write
        self._blocks: tuple[Block, ...] | None = None

    @property
    def blocks(self) -> tuple[Block, ...]:  # type: ignore[override]
        if self._blocks is None:
            self._blocks = tuple(packed(self._write(np.arange(len(self)))))
        return self._blocks

    def __getitem__(self, row: int) -> str:
        if not 0 <= row < len(self):
            raise IndexError(row)
        return self._write(np.array([row]))[0]

    def sample(self, most: int = 4 * BLOCK_ROWS) -> list[str]:
        rows = np.unique(np.linspace(0, len(self) - 1, min(most, len(self))).astype(int))
        return [cell for cell in self._write(rows) if cell] or super().sample()


def cells_at(cells: Cells, rows: np.ndarray) -> list[str]:
    """The cells of some rows, where the row -1 is an empty cell."""
    if isinstance(cells, _LazyCells):
        found = iter(cells._write(rows[rows >= 0]))
        return [next(found) if present else "" for present in (rows >= 0).tolist()]
    if _CELL_COST * len(rows) < len(cells):
        return [cells[row] if row >= 0 else "" for row in rows.tolist()]
    return list(map([*cells, ""].__getitem__, rows.tolist()))


def picked(values: np.ndarray, rows: np.ndarray) -> np.ndarray:
    """Numbers, dates or a mask at some rows, where the row -1 is missing or false."""
    blank = {"f": np.nan, "M": np.datetime64("NaT"), "b": False, "i": -1}[values.dtype.kind]
    return np.append(values, np.array([blank], values.dtype))[rows]


def _fitting(values: np.ndarray) -> Parsed:
    nowhere = np.zeros(len(values), bool)
    return Parsed(values, nowhere, nowhere, None)


def first_rows(codes: np.ndarray, size: int) -> np.ndarray:
    """For each code, the first row that has it, or -1. A code of -1 is none."""
    first = np.full(size + 1, len(codes))
    np.minimum.at(first, codes, np.arange(len(codes)))
    return np.where(first < len(codes), first, -1)[:-1]


def coded(values: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Each row's place among the distinct numbers or dates, or -1 if it is missing, and those in rising order."""
    present = ~np.isnan(values)
    codes = np.full(len(values), -1, np.int32)
    known = values[present]
    distinct, codes[present] = np.unique(
        known.view(np.int64) if known.dtype.kind == "M" else known, return_inverse=True
    )
    return codes, distinct.view(values.dtype)


def _value_cells(values: np.ndarray, rows: np.ndarray) -> list[str]:
    if values.dtype.kind == "M":
        return list(map(stored, values[rows].tolist()))
    return [EXACT + repr(value).removesuffix(".0") if value == value else "" for value in values[rows].tolist()]


class Values(Contents):
    """Numbers, or dates in seconds."""

    def __init__(self, values: np.ndarray) -> None:
        fingerprint = digest(values.dtype.str.encode(), values.tobytes())
        super().__init__(_LazyCells(len(values), fingerprint, partial(_value_cells, values)), Notation())
        self.values = values
        self._dated = values.dtype.kind == "M"

    def numbers(self) -> Parsed:
        return super().numbers() if self._dated else _fitting(self.values)

    def dates(self) -> Parsed:
        return _fitting(self.values) if self._dated else super().dates()

    def labels(self) -> Labels:
        return self.once("labels", self._labels)

    def holding(self, part: str) -> np.ndarray:
        return np.zeros(len(self.values), bool)

    def marked_text(self) -> str:
        return ""

    def _labels(self) -> Labels:
        codes, distinct = coded(self.values)
        names = tuple(map(written, _value_cells(distinct, np.arange(len(distinct)))))
        return among(Labels(codes, names), np.arange(len(codes)))

    def _evident_kind(self, *, confirm: bool) -> Kind:
        if self._dated:
            return "date"
        known = self.values[~np.isnan(self.values)]
        return "yes_no" if len(known) and ((known == 0) | (known == 1)).all() else "number"


class Picked(Contents):
    """Some rows of other contents, in any order and any number of times. They are read as they are there."""

    def __init__(self, base: Contents, rows: np.ndarray, rows_digest: bytes) -> None:
        cells = _LazyCells(len(rows), digest(base.digest, rows_digest), partial(_picked_cells, base.cells, rows))
        super().__init__(cells, base.notation)
        self.base = base
        self.rows = rows

    def numbers(self) -> Parsed:
        return self.once("numbers", lambda: self._own(self.base.numbers()))

    def dates(self) -> Parsed:
        return self.once("dates", lambda: self._own(self.base.dates()))

    def labels(self) -> Labels:
        return self.once("labels", self._labels)

    def _labels(self) -> Labels:
        codes, names = self.base.labels()
        return among(Labels(np.append(codes, -1), names), self.rows)

    def holding(self, part: str) -> np.ndarray:
        mask = self.base.holding(part)
        return picked(mask, self.rows) if mask.any() else np.zeros(len(self.rows), bool)

    def marked_text(self) -> str:
        return self.base.marked_text()

    def merged_spellings(self) -> list[list[str]]:
        return self.base.merged_spellings()

    def _own(self, parsed: Parsed) -> Parsed:
        values, misfits, doubtful = (picked(array, self.rows) for array in parsed[:3])
        return parsed._replace(values=values, misfits=misfits, doubtful=doubtful)

    def _evident_kind(self, *, confirm: bool) -> Kind:
        return self.base.kind() if confirm else self.base.likely_kind()


def _picked_cells(cells: Cells, own_rows: np.ndarray, rows: np.ndarray) -> list[str]:
    return cells_at(cells, own_rows[rows])


def rows_of(columns: Sequence[Contents], rows: np.ndarray) -> tuple[Contents, ...]:
    """The same rows of each, where the row -1 is an empty cell."""
    rows = rows.astype(np.int32)
    composed: dict[int, tuple[np.ndarray, bytes]] = {id(None): (rows, digest(rows.tobytes()))}
    found = []
    for contents in columns:
        base, earlier = (contents.base, contents.rows) if isinstance(contents, Picked) else (contents, None)
        if earlier is not None and id(earlier) not in composed:
            through = picked(earlier, rows)
            composed[id(earlier)] = through, digest(through.tobytes())
        found.append(Picked(base, *composed[id(earlier)]))
    return tuple(found)


def labelled(labels: Labels, notation: Notation | None = None) -> Contents:
    """A column of these labels. It is typed by what they are, so labels such as "1" can be read as numbers."""
    names = Contents(Cells(packed(labels.names)), notation or Notation())
    return rows_of([names], labels.codes)[0]
