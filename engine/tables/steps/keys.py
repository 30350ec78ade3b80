"""Which rows have the same labels in some columns, within a table or between two."""

import re
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from engine.tables.cells import BETWEEN, Cells, packed
from engine.tables.column import Column
from engine.tables.contents import Contents
from engine.tables.derived import Picked, Values, coded, picked
from engine.tables.labels import label_keys, meaning
from engine.tables.notation import folded
from engine.tables.spellings import alike, spellings_of
from engine.wording.dates import SECONDS_A_DAY

_LEADING_ZERO = re.compile(rf"{BETWEEN}0[0-9]")
_IDENTIFYING = re.compile(
    r"(?:.*[ _.-])?(?:id|uuid|key|email)"
    r"|(?:.*[ _])?(?:order|invoice|ticket|account|customer)[ _]?(?:no\.?|nr\.?|number)"
    r"|(?:user|customer|client|visitor|patient|subject|participant|respondent|student|employee|member|person)(?:id)?"
)
_EXACT_WHOLES = 1e15  # a float holds every whole number below this
_DENSE = 4  # codes may leave gaps, up to this many for each row


class Codes(NamedTuple):
    """Rows with the same code are alike. Not every code below `size` need occur."""

    codes: np.ndarray  # -1 = missing
    size: int


def is_identifier(column: Column) -> bool:
    """Whether its name says that it tells who or what a row is about."""
    named = _IDENTIFYING.fullmatch(folded(column.name)) or re.search(r"[a-z](?:Id|ID)$", column.name)
    return bool(named) and column.kind in ("text", "number")


def codes_of(columns: Sequence[Column]) -> Codes:
    """For the rows of one column after those of another. Dates and whole numbers match by value, the rest as labels."""
    values = [_exact_values(column) for column in columns]
    exact = [each for each in values if each is not None]
    if len(exact) == len(columns) and len({each.dtype for each in exact}) == 1:
        return _value_codes(np.concatenate(exact))
    if len(columns) == 1 and columns[0].kind != "yes_no":
        codes, names = columns[0].labels()
        return Codes(codes, len(names))
    return _label_codes(columns)


def _value_codes(values: np.ndarray) -> Codes:
    present = ~np.isnan(values)
    known = values[present]
    steps = _steps(known)
    if steps is not None and steps.max() < _DENSE * len(values):
        codes = np.full(len(values), -1)
        codes[present] = steps
        return Codes(codes, int(steps.max()) + 1)
    codes, distinct = coded(values)
    return Codes(codes, len(distinct))


def _steps(known: np.ndarray) -> np.ndarray | None:
    """How far each lies above the least, if all are whole numbers or whole days."""
    if not len(known):
        return None
    numbers = known.view(np.int64) / SECONDS_A_DAY if known.dtype.kind == "M" else known
    return numbers - numbers.min() if (numbers == np.floor(numbers)).all() else None


def _label_codes(columns: Sequence[Column]) -> Codes:
    yes_no = all(column.kind == "yes_no" for column in columns)
    declared = any(column.contents.notation.kind == "text" for column in columns)
    compared: list[str] = []
    for column in columns:
        names = column.labels().names
        compared += names if declared else map(meaning, names) if yes_no else label_keys(names)
    places, known = spellings_of(Cells(packed(compared)))
    parts = []
    for column in columns:
        codes, names = column.labels()
        shared, places = np.split(places.astype(np.int64), [len(names)])
        if yes_no:
            shared[~np.isin(names, column.contents.present(names))] = -1
        parts.append(picked(shared, codes))
    return Codes(np.concatenate(parts), len(known))


def _exact_values(column: Column) -> np.ndarray | None:
    """None if a value would not tell its cells apart, as with 007 and 7, 1.1 and 1.10, or ids of 18 digits."""
    contents = column.contents
    if column.kind not in ("number", "date"):
        return None
    parsed = contents.dates() if column.kind == "date" else contents.numbers()
    if parsed.misfits.any() or parsed.doubtful.any() or (column.kind == "number" and not _exact_numbers(contents)):
        return None
    return column.own_rows(parsed.values)


def _exact_numbers(contents: Contents) -> bool:
    if isinstance(contents, Picked):
        return _exact_numbers(contents.base)
    return isinstance(contents, Values) or contents.once("plain wholes", lambda: _plain_wholes(contents))


def _plain_wholes(contents: Contents) -> bool:
    values = np.nan_to_num(contents.numbers().values)
    if (values != np.floor(values)).any() or (np.abs(values) >= _EXACT_WHOLES).any():
        return False
    return not any(_LEADING_ZERO.search(BETWEEN + block.text) for block in contents.cells.blocks)


def combined(parts: Sequence[Codes], rows: int, *, missing_matches: bool = False) -> Codes:
    """One code for each combination. A row that lacks any part has none, unless `missing_matches`."""
    codes = np.zeros(rows, np.int64)
    lacking = np.zeros(rows, bool)
    size = 1
    for part in parts:
        lacking |= part.codes < 0
        codes *= part.size + 1
        codes += part.codes
        codes += 1
        size *= part.size + 1
        if size > _DENSE * rows:
            dense, size = alike(codes)
            codes = dense.astype(np.int64)
    if not missing_matches:
        codes[lacking] = -1
    return Codes(codes, size)


def row_codes(columns: Sequence[Column], rows: int, *, missing_matches: bool = False) -> Codes:
    return combined([codes_of([column]) for column in columns], rows, missing_matches=missing_matches)


def repeats(keys: Codes) -> np.ndarray:
    """A mask of the rows whose code an earlier row has."""
    rows = len(keys.codes)
    first = np.full(keys.size + 1, rows, np.int32)  # narrow, so that more of it stays in the processor's cache
    np.minimum.at(first, keys.codes, np.arange(rows, dtype=np.int32))
    repeated = np.append(keys.codes >= 0, False)  # the last place takes the codes that no row has
    repeated[first] = False
    return repeated[:-1]
