"""Conditions that a row must meet."""

import operator
import re
from typing import Any, Literal

import msgspec
import numpy as np

from engine.errors import InputError, suggestion
from engine.tables.cells import BETWEEN, stored, written
from engine.tables.column import Column
from engine.tables.dates import is_date, moments
from engine.tables.labels import label_key, meaning
from engine.tables.notation import folded
from engine.tables.numerals import is_number
from engine.tables.typed import read_number

Test = Literal["is", "is_not", "above", "at_least", "below", "at_most", "contains", "missing", "present"]
TESTS: dict[Test, str] = {
    "is": "is",
    "is_not": "is not",
    "above": "is above",
    "at_least": "is at least",
    "below": "is below",
    "at_most": "is at most",
    "contains": "contains",
    "missing": "is missing",
    "present": "is not missing",
}
_ORDERINGS = {"above": operator.gt, "at_least": operator.ge, "below": operator.lt, "at_most": operator.le}
_LONG_ID = re.compile(r"[0-9]{16,}")  # more digits than a float holds
_FRACTION = re.compile(r"[0-9]+\.[0-9]*[1-9]0*")
_DECIMALS = re.compile(rf"{BETWEEN}[0-9]+\.([0-9]+)(?={BETWEEN})")


class Condition(msgspec.Struct, frozen=True, omit_defaults=True, forbid_unknown_fields=True):
    column: str
    test: Test = "is"
    value: Any = ""  # text, a number, a truth value or a date; `is`, `is_not` and `contains` also take a list

    def __post_init__(self) -> None:
        """Keep only what can be hashed and comes back from JSON unchanged."""
        listed = isinstance(self.value, list | tuple)
        plain = tuple(v if isinstance(v, str | int | float) else written(stored(v)) for v in self.values())
        msgspec.structs.force_setattr(self, "value", plain if listed else plain[0])

    @property
    def takes_value(self) -> bool:
        return self.test not in ("missing", "present")

    def values(self) -> tuple[Any, ...]:
        return tuple(self.value) if isinstance(self.value, list | tuple) else (self.value,)


def rows_meeting(column: Column, condition: Condition) -> np.ndarray:
    """A mask. A missing cell meets only `missing` and `is_not`."""
    if not condition.takes_value:
        return _missing(column) == (condition.test == "missing")
    if not condition.values() or "" in map(stored, condition.values()):
        raise InputError(f'The filter on "{column.name}" has no value. Give one, or remove the filter.')
    if condition.test == "contains":
        return _labels_meeting(column, condition)
    texts = [written(stored(value)) for value in condition.values()]
    ordered = column.kind == "number" or condition.test in _ORDERINGS
    if column.kind == "date" or (ordered and all(map(_is_only_a_date, texts))):
        return dates_meeting(column.dates(), condition)
    if condition.test in _ORDERINGS or (column.kind == "number" and not _are_labels(texts, column)):
        wanted = [read_number(value) if isinstance(value, str) else value for value in condition.values()]
        return _compared(column.numbers(), condition.test, wanted)
    return _labels_meeting(column, condition)


def _is_only_a_date(text: str) -> bool:
    return is_date(text) and not is_number(text)


def _are_labels(texts: list[str], column: Column) -> bool:
    """Whether numbers must match as written: long ids, and versions among which 1.10 is not 1.1."""
    if any(map(_LONG_ID.fullmatch, texts)):
        return True
    if not any(map(_FRACTION.fullmatch, texts)):
        return False
    blocks = (f"{BETWEEN}{block.text}{BETWEEN}" for block in column.contents.cells.blocks)
    decimals = {digits for text in blocks for digits in _DECIMALS.findall(text)}
    # A last zero means nothing where every number is padded to one length.
    shortest = min(map(len, decimals), default=0)
    return any(digits.endswith("0") and len(digits) > shortest for digits in decimals)


def dates_meeting(dates: np.ndarray, condition: Condition) -> np.ndarray:
    """A value with no time stands for its whole day."""
    wanted = np.array([_moment(stored(value)) for value in condition.values()], "datetime64[s]")
    whole_days = (wanted == wanted.astype("datetime64[D]")).all()
    return _compared(dates.astype("datetime64[D]") if whole_days else dates, condition.test, wanted)


def _moment(cell: str) -> int:
    readings = {moment for moment in moments(cell) if moment is not None}
    if len(readings) != 1:
        fault = "could be two dates" if readings else "is not a date"
        raise InputError(f'"{written(cell)[:60]}" in the filter {fault}. Write it like 2026-02-01.')
    return readings.pop()


def _compared(values: np.ndarray, test: Test, wanted: Any) -> np.ndarray:
    if test not in _ORDERINGS:
        return np.isin(values, wanted, invert=test == "is_not")
    if len(wanted) > 1:
        raise InputError(f'The filter "{test.replace("_", " ")}" takes one value. Remove the others.')
    return _ORDERINGS[test](values, wanted[0])


def _missing(column: Column) -> np.ndarray:
    if column.kind in ("number", "date"):
        return np.isnan(column.censored_numbers().values if column.kind == "number" else column.dates())
    codes, names = column.labels()
    present = set(names if column.kind == "text" else column.contents.present(names))
    return np.array([*(name not in present for name in names), True])[codes]


def _labels_meeting(column: Column, condition: Condition) -> np.ndarray:
    codes, names = column.labels()
    wanted = [written(stored(value)) for value in condition.values()]
    if condition.test == "contains":
        parts = list(map(folded, wanted))
        return np.array([*(any(part in folded(name) for part in parts) for name in names), False])[codes]
    compared_as = meaning if column.kind == "yes_no" else label_key
    everywhere = column.contents.labels().names
    known = set(map(compared_as, everywhere))
    for label in wanted:
        if compared_as(label) not in known and meaning(label) not in ("yes", "no"):
            raise InputError(
                f'No row of "{column.name}" holds "{label}". {suggestion(label, everywhere[:1000])}'.strip()
            )
    labels = set(map(compared_as, wanted))
    return np.array([*(compared_as(name) in labels for name in names), False])[codes] != (condition.test == "is_not")
