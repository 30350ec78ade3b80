"""The columns that may go with one column. They are leads for an analysis to follow up, and never findings."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from engine.estimators.association import association, quantile_classes
from engine.inputs.candidates import identifies_rows
from engine.tables.column import Column
from engine.tables.identities import identities
from engine.tables.profile import amounts, label_codes
from engine.tables.survey import MOST_LABELS, survey
from engine.tables.table import Table

MOST_COLUMNS = 200  # looked into, from the first
_MOST_ROWS = 50_000  # sampled
_FEWEST_IDS = 50  # fewer are more likely to be codes for groups
_CLASSES = (2, 8)  # the fewest and the most into which a column is cut
_EXPECTED_IN_A_CELL = 5
_FALSE_LEADS = 0.05  # the chance that any column stands out when none goes with this one
_STRENGTHS = ((0.6, "strong"), (0.25, "moderate"), (0.0, "faint"))


class Lead(NamedTuple):
    place: int  # of the other column
    strength: float  # from 0 to 1
    stands_out: bool  # from chance, given how many columns were tried
    levels: tuple[float, ...]  # of the column asked about in each class of the other, scaled to at most 1

    @property
    def in_words(self) -> str:
        return next(word for least, word in _STRENGTHS if self.strength >= least) if self.stands_out else "no sign"


def is_comparable(table: Table, place: int) -> bool:
    """Whether a column holds something to compare rows by, unlike an identifier, free text or a repeated name."""
    name = table.names[place]
    found = survey(table.contents[place])
    if table.names.count(name) > 1 or len(found.labels) < 2:
        return False
    if found.kind == "text":
        return len(found.labels) < MOST_LABELS and not identifies_rows(table, place)
    return found.kind != "number" or not identifies_rows(table, place)


def leads(table: Table, place: int, progress: Callable[[float], None] = lambda _: None) -> list[Lead]:
    """Every other column that can be compared with this one, the most promising first."""
    if not table.rows or not is_comparable(table, place):
        return []
    rows = _sampled_rows(table)
    most = int(np.clip(np.sqrt(len(rows) / _EXPECTED_IN_A_CELL), *_CLASSES))
    asked = _classes(table.column(place), rows, most)
    heights = _heights(table.column(place), asked)
    others = range(min(len(table.names), MOST_COLUMNS))
    measured = []
    for other in others:
        progress(other / len(others))
        if other != place and is_comparable(table, other):
            classes = _classes(table.column(other), rows, most)
            measured.append((other, association(asked, classes), _levels(heights, classes)))
    found = [
        Lead(other, each.strength, each.p_value * len(measured) < _FALSE_LEADS, levels)
        for other, each, levels in measured
    ]
    return sorted(found, key=lambda lead: (not lead.stands_out, -lead.strength))


def _sampled_rows(table: Table) -> np.ndarray:
    """One for each id, since the many visits of one user would make a coincidence look like a pattern."""
    rows = np.random.default_rng(0).choice(table.rows, min(table.rows, _MOST_ROWS), replace=False)
    for place in range(min(len(table.names), MOST_COLUMNS)):
        if identifies_rows(table, place) and len(survey(table.contents[place]).labels) >= _FEWEST_IDS:
            codes = identities(table.column(place))[rows]
            first = np.unique(codes, return_index=True)[1]
            return np.union1d(rows[first], rows[codes < 0])
    return rows


def _classes(column: Column, rows: np.ndarray, most: int) -> np.ndarray:
    """Labels are numbered from the commonest, and the rarest share the last class."""
    if column.kind in ("number", "date"):
        return quantile_classes(amounts(column)[rows], most)
    codes, names = label_codes(column)
    codes = codes[rows]
    if column.kind == "yes_no":
        return codes
    ranks = np.argsort(np.argsort(-np.bincount(codes[codes >= 0], minlength=len(names)), kind="stable"))
    return np.append(np.minimum(ranks, 2 * most - 1), -1)[codes]


def _heights(column: Column, classes: np.ndarray) -> np.ndarray:
    """What the picture averages: whether a row has the commonest label, or else its class, which no outlier sways."""
    heights = classes == 0 if column.kind == "text" else classes
    return np.where(classes >= 0, heights, np.nan)


def _levels(heights: np.ndarray, classes: np.ndarray) -> tuple[float, ...]:
    both = (classes >= 0) & ~np.isnan(heights)
    sizes = np.bincount(classes[both])
    means = np.bincount(classes[both], heights[both])[sizes > 0] / sizes[sizes > 0]
    return tuple((means / (means.max(initial=0) or 1)).tolist())
