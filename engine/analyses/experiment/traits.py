"""What was known of each unit beforehand: its segments, and the columns that are adjusted for."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from scipy import special

from engine.analyses.experiment.enrolment import Enrolment
from engine.beliefs.arrays import Array
from engine.errors import blaming
from engine.estimators.arm_levels import Codes, MetricShape, UnitOutcomes
from engine.estimators.association import association
from engine.tables.column import Column
from engine.tables.labels import FEW_LABELS
from engine.tables.profile import amounts
from engine.tables.row_caches import row_cache
from engine.wording.dates import date_words
from engine.wording.numbers import plain

SIGNIFICANCE = 0.001  # of a difference between the arms in what should not differ
MOST_LABELS = 24
_LEAST_IN_AN_ARM = 5  # units to be expected, for a label to stand by itself
_LEAST_COVERED = 0.25  # of the units, by the labels that do
_UNITS_A_COVARIATE = 10
_MOST_COVARIATES = 60
_REST, _SEVERAL, _NOT_GIVEN = "All others", "Several", "Not given"


@dataclass(frozen=True, eq=False)
class Segmentation:
    """A label for each unit. One that cannot be used has no `names`, and a `fault` that completes "It …".

    It is `uneven` if the arms have different mixes of its labels. `banded` labels are ranges of numbers or dates.
    """

    column: str
    labels: Codes
    names: Sequence[str]
    fault: str = ""
    uneven: bool = False
    banded: bool = False

    def is_own(self, name: str) -> bool:
        """Whether a label is one of the column's own words."""
        return not self.banded and name not in (_REST, _SEVERAL, _NOT_GIVEN)


@row_cache(maxsize=8)
def segments_of(enrolment: Enrolment, name: str, most: int = MOST_LABELS) -> Segmentation:
    """Labels that are too rare to tell anything are joined, and many different numbers are cut into quarters."""
    column = enrolment.roles.table.column(name)
    banded = column.kind in ("number", "date") and len(set(column.contents.cells.sample())) > FEW_LABELS
    labels, names = _banded(enrolment, column) if banded else _labelled(enrolment, column)
    counts = np.bincount(labels, minlength=len(names))
    least = _LEAST_IN_AN_ARM * sum(enrolment.assigned) / min(enrolment.assigned)
    largest = np.argsort(-counts, kind="stable")[:most]
    kept = np.sort(largest[counts[largest] >= least])
    found = int(np.count_nonzero(counts))
    if found == 1:
        return Segmentation(name, labels, (), f"is the same for all {enrolment.noun.many}")
    if counts[kept].sum() < _LEAST_COVERED * len(labels):
        return Segmentation(name, labels, (), f"has {found:,} labels, with too few {enrolment.noun.many} in each")
    renumbered = np.full(len(names), len(kept))
    renumbered[kept] = np.arange(len(kept))
    labels = renumbered[labels]
    shown = [*(names[place] for place in kept), *([_REST] if len(kept) < found else [])]
    uneven = association(labels, enrolment.arms).p_value < SIGNIFICANCE and enrolment.weights is None
    return Segmentation(name, labels, shown, uneven=uneven, banded=banded or column.kind != "text")


def _labelled(enrolment: Enrolment, column: Column) -> tuple[Codes, list[str]]:
    codes, names = column.labels()
    if len(names) <= 10 * MOST_LABELS:
        codes, names = enrolment.roles.order(column).of_rows(column.labels())
    numbers = np.where(codes < 0, np.nan, codes)
    low, high = (enrolment.at_start(numbers, end) for end in ("min", "max"))
    labels = np.where(np.isnan(low), len(names) + 1, np.where(low == high, low, len(names)))
    return labels.astype(np.intp), [*names, _SEVERAL, _NOT_GIVEN]


def _numbers(enrolment: Enrolment, column: Column) -> Array:
    if column.kind == "date":
        column.dates()  # refuses a cell that is none
    return enrolment.at_start(amounts(column) if column.kind == "date" else column.workable_numbers(), "mean")


def _banded(enrolment: Enrolment, column: Column) -> tuple[Codes, list[str]]:
    values = _numbers(enrolment, column)
    known = values[~np.isnan(values)]
    cuts = np.unique(np.quantile(known, [0.25, 0.5, 0.75], method="lower")) if len(known) else np.zeros(1)
    written = [date_words(cut) if column.kind == "date" else plain(cut, 4) for cut in cuts.tolist()]
    names = [f"Up to {written[0]}", *(f"{low} to {high}" for low, high in pairwise(written)), f"Over {written[-1]}"]
    return np.where(np.isnan(values), len(names), np.searchsorted(cuts, values)), [*names, _NOT_GIVEN]


class Adjuster(NamedTuple):
    """One column to adjust for, as a row of numbers for each covariate. Its `fault`, if any, completes "It …"."""

    column: str
    covariates: Sequence[Array]
    fault: str = ""
    uneven: bool = False


def adjusters(enrolment: Enrolment, names: Sequence[str]) -> list[Adjuster]:
    """A column that differs between the arms may have been changed by them, and would then hide their effect."""
    room = min(len(enrolment.arms) // _UNITS_A_COVARIATE, _MOST_COVARIATES)
    found = []
    for name in names:
        with blaming("columns.adjust_for"):
            adjuster = _adjuster(enrolment, name)
        if len(adjuster.covariates) > room:
            adjuster = Adjuster(name, (), f"is more than {enrolment.noun.counted(len(enrolment.arms))} can adjust for")
        room -= len(adjuster.covariates)
        found.append(adjuster)
    return found


def _adjuster(enrolment: Enrolment, name: str) -> Adjuster:
    column = enrolment.roles.table.column(name)
    if column.kind == "text":
        segments = segments_of(enrolment, name, FEW_LABELS)
        if segments.fault:
            return Adjuster(name, (), segments.fault)
        rows = [(segments.labels == label) * 1.0 for label in range(1, len(segments.names))]
    else:
        values = _numbers(enrolment, column)
        missing = np.isnan(values)
        filled = np.where(missing, 0.0 if missing.all() else values[~missing].mean(), values)
        rows = [row for row in (filled, missing * 1.0) if np.ptp(row) > 1e-12 * np.abs(row).max()]
    if not rows:
        return Adjuster(name, (), f"is the same for all {enrolment.noun.many}")
    if min(_p_value_of_balance(enrolment, row) for row in rows) * len(rows) < SIGNIFICANCE:
        return Adjuster(name, (), "differs between the variants by more than chance explains", uneven=True)
    return Adjuster(name, rows)


def _p_value_of_balance(enrolment: Enrolment, values: Array) -> float:
    """Of the arm that is furthest from the largest, with Bonferroni's correction."""
    weights = enrolment.weights
    shape = MetricShape.of(values, share=False, yes_no=False)
    count = len(enrolment.names)
    levels = UnitOutcomes(
        values if weights is None else values * weights, weights, enrolment.arms, count, shape
    ).overall()
    contrast = levels.against(int(np.argmax(enrolment.assigned)))
    scores = contrast.differences / contrast.cautious_errors
    return float(2 * special.ndtr(-np.abs(scores).max()) * (count - 1))
