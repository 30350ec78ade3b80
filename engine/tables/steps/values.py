"""The values in a column's formula: numbers, dates, labels, or a column that is yet to be read as one of those."""

from typing import Literal

import numpy as np

from engine.errors import InputError
from engine.tables.column import Column
from engine.tables.contents import Contents
from engine.tables.derived import Values, labelled, picked
from engine.tables.labels import Labels

# An array, or the codes of labels, has an entry for each row, or a single one that holds for all.
Value = np.ndarray | Labels | Column
Sort = Literal["number", "date", "text"]
DAY = np.timedelta64(86_400, "s")
_FIRST_DATE = np.datetime64("0001-01-01", "s")
_LAST_DATE = np.datetime64("9999-12-31T23:59:59", "s")


def held(value: object) -> Value:
    """Arithmetic that has no answer is missing."""
    if isinstance(value, Labels | Column):
        return value
    array = np.atleast_1d(np.asarray(value))
    if array.dtype.kind == "M":
        array = array.astype("datetime64[s]", copy=False)
        return np.where((array >= _FIRST_DATE) & (array <= _LAST_DATE), array, np.datetime64("NaT"))
    return np.where(np.isfinite(array), array + 0.0, np.nan)  # adding zero also turns -0 into 0


def text(words: str) -> Labels:
    """An empty text is missing."""
    label = words.strip()
    return Labels(np.array([0]), (label,)) if label else Labels(np.array([-1]), ())


def sort_of(value: Value) -> Sort:
    if isinstance(value, Column):
        return "number" if value.kind == "yes_no" else value.kind
    if isinstance(value, Labels):
        return "text"
    return "date" if value.dtype.kind == "M" else "number"


def as_numbers(value: Value) -> np.ndarray:
    if sort_of(value) == "date":
        named = f'"{value.name}" holds dates, which' if isinstance(value, Column) else "A date"
        raise InputError(f"{named} cannot be used as a number. Subtract another date to get days, or use year(…).")
    if isinstance(value, Labels):
        parsed = labelled(value).numbers()
        return _fitting(value, parsed.values, parsed.misfits | parsed.doubtful, "a number. Write it like 2.5")
    return value.numbers() if isinstance(value, Column) else value


def as_dates(value: Value) -> np.ndarray:
    if isinstance(value, Column):
        return value.dates()
    if sort_of(value) == "date":
        return np.asarray(value)
    labels = as_labels(value)
    parsed = labelled(labels).dates()
    return _fitting(labels, parsed.values, parsed.misfits | parsed.doubtful, 'a date. Write it like "2026-12-31"')


def as_labels(value: Value) -> Labels:
    if isinstance(value, Column):
        return value.labels()
    return value if isinstance(value, Labels) else Values(value).labels()


def is_missing(value: Value) -> np.ndarray:
    """A cell that does not fit its column is not missing."""
    if isinstance(value, Labels):
        return value.codes < 0
    if not isinstance(value, Column):
        return np.isnan(value)
    if value.kind in ("number", "date"):
        parsed = value.contents.dates() if value.kind == "date" else value.contents.numbers()
        return value.own_rows(np.isnan(parsed.values) & ~parsed.misfits)
    codes, names = value.labels()
    if value.kind == "text":
        return codes < 0
    present = set(value.contents.present(names))
    return ~picked(np.array([name in present for name in names], bool), codes)


def as_contents(value: Value, rows: int) -> Contents:
    if isinstance(value, Column):
        return value.contents
    if isinstance(value, Labels):
        return labelled(Labels(np.broadcast_to(value.codes, rows), value.names))
    return Values(np.broadcast_to(value, rows))


def _fitting(labels: Labels, values: np.ndarray, misfits: np.ndarray, wanted: str) -> np.ndarray:
    if not misfits.any():
        return values
    row = int(misfits.argmax())
    message = f'"{labels.names[labels.codes[row]][:60]}" cannot be read as {wanted}.'
    raise InputError(message, row=row if len(values) > 1 else None)
