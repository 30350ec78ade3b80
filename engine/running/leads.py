"""The columns that may go with one column. They are leads for an analysis to follow up, and never findings."""

import re
from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from engine.errors import InputError
from engine.estimators.association import association, quantile_classes
from engine.inputs.candidates import identifies_rows
from engine.tables.cells import written
from engine.tables.notation import Kind, folded
from engine.tables.profile import amounts, label_codes
from engine.tables.steps.keys import is_identifier
from engine.tables.survey import MOST_LABELS, survey
from engine.tables.table import Table

MOST_COLUMNS = 200  # looked into, from the first
_MOST_ROWS = 50_000  # sampled
_FEWEST_IDS = 50  # fewer are more likely to be codes for groups
_CLASSES = (2, 8)  # the fewest and the most into which a column is cut
_EXPECTED_IN_A_CELL = 5
_FALSE_LEADS = 0.05  # the chance that any column stands out when none goes with this one
_FEWEST_RUNNING = 8  # numbers in a row; fewer may rise by ones through luck
_ENOUGH_RUNNING = 30
_PERIOD = re.compile(r"(?:.* )?(?:year|quarter|month|week|day|period)(?: no\.?| number)?")
_STRENGTHS = ((0.6, "strong"), (0.25, "moderate"), (0.0, "faint"))


class ColumnLead(NamedTuple):
    place: int  # of the other column
    strength: float  # from 0 to 1
    stands_out: bool  # from chance, given how many columns were tried
    levels: tuple[float, ...]  # of the column asked about in each class of the other, scaled to at most 1
    coverage: float  # the share of the rows with the column asked about that have the other too

    @property
    def in_words(self) -> str:
        return next(word for least, word in _STRENGTHS if self.strength >= least) if self.stands_out else "no sign"


def kind_of(table: Table, place: int) -> Kind:
    """Quarters, weeks, month names and numbered periods count as dates where each has one row, as in a series."""
    kind = survey(table.contents[place]).kind
    if kind == "number":
        named = _PERIOD.fullmatch(folded(table.names[place]).replace("_", " "))
        return "date" if named and _runs(table, place) else kind
    if kind == "text" and identifies_rows(table, place):
        try:
            column = table.column(place)
            return "date" if column.is_dated() and column.times().dated else kind
        except InputError:
            return kind
    return kind


def names_rows(table: Table, place: int) -> bool:
    """Whether it is an id by its name or its cells. Only a sample is read."""
    return identifies_rows(table, place) or _runs(table, place)


def _runs(table: Table, place: int) -> bool:
    """Whether its first cells count up by one, from any start."""
    cells = table.contents[place].cells
    if len(cells) < _FEWEST_RUNNING or not re.fullmatch(r"[0-9]{1,15}", first := written(cells[0])):
        return False
    return all(written(cells[row]) == str(int(first) + row) for row in range(min(len(cells), _ENOUGH_RUNNING)))


def is_comparable(table: Table, place: int) -> bool:
    """Whether a column holds something to compare rows by, unlike an identifier, free text or a repeated name."""
    name = table.names[place]
    found = survey(table.contents[place])
    if table.names.count(name) > 1 or len(found.labels) < 2:
        return False
    if kind_of(table, place) == "date":
        return True
    if found.kind == "text":
        return len(found.labels) < MOST_LABELS and not identifies_rows(table, place)
    return found.kind != "number" or not (names_rows(table, place) or is_identifier(table.column(place)))


def leads(table: Table, place: int, progress: Callable[[float], None] = lambda _: None) -> list[ColumnLead]:
    """Every other column that can be compared with this one, the most promising first."""
    if not table.rows or not is_comparable(table, place):
        return []
    rows = _sampled_rows(table)
    most = int(np.clip(np.sqrt(len(rows) / _EXPECTED_IN_A_CELL), *_CLASSES))
    asked = _classes(table, place, rows, most)
    heights = _heights(kind_of(table, place), asked)
    others = range(min(len(table.names), MOST_COLUMNS))
    measured = []
    for other in others:
        progress(other / len(others))
        if other != place and is_comparable(table, other):
            classes = _classes(table, other, rows, most)
            both = (asked >= 0) & (classes >= 0)
            if _varies(asked[both]) and _varies(classes[both]):  # unlike "bought" where there is an amount paid
                coverage = float(both.sum() / (asked >= 0).sum())
                measured.append((other, association(asked, classes), _levels(heights, classes), coverage))
    found = [
        ColumnLead(other, each.strength, each.p_value * len(measured) < _FALSE_LEADS, levels, coverage)
        for other, each, levels, coverage in measured
    ]
    return sorted(found, key=lambda lead: (not lead.stands_out, -lead.strength))


def _varies(classes: np.ndarray) -> bool:
    return bool(len(classes) and classes.min() < classes.max())


def _sampled_rows(table: Table) -> np.ndarray:
    """One for each id, since the many visits of one user would make a coincidence look like a pattern."""
    rows = np.random.default_rng(0).choice(table.rows, min(table.rows, _MOST_ROWS), replace=False)
    for place in range(min(len(table.names), MOST_COLUMNS)):
        if identifies_rows(table, place) and len(survey(table.contents[place]).labels) >= _FEWEST_IDS:
            codes = table.column(place).identities()[rows]
            first = np.unique(codes, return_index=True)[1]
            return np.union1d(rows[first], rows[codes < 0])
    return rows


def _classes(table: Table, place: int, rows: np.ndarray, most: int) -> np.ndarray:
    """Labels are numbered from the commonest, and the rarest share the last class."""
    column = table.column(place)
    if column.kind in ("number", "date"):
        return quantile_classes(amounts(column)[rows], most)
    if kind_of(table, place) == "date":
        return quantile_classes(column.times().values[rows], most)
    codes, names = label_codes(column)
    codes = codes[rows]
    if column.kind == "yes_no":
        return codes
    ranks = np.argsort(np.argsort(-np.bincount(codes[codes >= 0], minlength=len(names)), kind="stable"))
    return np.append(np.minimum(ranks, 2 * most - 1), -1)[codes]


def _heights(kind: Kind, classes: np.ndarray) -> np.ndarray:
    """What the picture averages: whether a row has the commonest label, or else its class, which no outlier sways."""
    heights = classes == 0 if kind == "text" else classes
    return np.where(classes >= 0, heights, np.nan)


def _levels(heights: np.ndarray, classes: np.ndarray) -> tuple[float, ...]:
    both = (classes >= 0) & ~np.isnan(heights)
    sizes = np.bincount(classes[both])
    means = np.bincount(classes[both], heights[both])[sizes > 0] / sizes[sizes > 0]
    return tuple((means / (means.max(initial=0) or 1)).tolist())
