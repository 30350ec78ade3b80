"""Wild values and long tails in the measurements of many groups. They are looked for about each group's own level."""

import math
from dataclasses import replace
from functools import partial

import numpy as np

from engine.contract.assumptions import SKEW, Check, Seen
from engine.estimators.moments import SampleMoments
from engine.estimators.wild_values import wild_values
from engine.estimators.within_groups import GroupCells, medians, ratios
from engine.figures.axis import Axis
from engine.figures.figure import Figure, Panel
from engine.figures.marks import Bars, Curve, MarkRole, Values
from engine.observations.departures.many_groups import Remedied
from engine.observations.departures.outliers import SIGNIFICANCE, outliers_check
from engine.observations.grouped import GroupedRows, MeasuredRows

_FEWEST_VALUES = 3  # in a group, for its shape to show
_FEWEST_IN_ALL = 12
_MOST_SORTED = 50_000  # values; among more, a wild one would lie many sds out, which is quick to rule out
_FURTHEST_TAME = 6  # sds
_CLEAR_SCORE = 2.8
_LEAST_SKEW = 0.5
_SKEW_REMEDY = "each group's spread was taken from all the groups, in proportion to its mean if no value is negative"


def _shaped(rows: GroupedRows) -> np.ndarray:
    """The places of the values in groups that have enough of them. None at all, if those are few."""
    cells = rows.cells
    places = np.flatnonzero((rows.totals[1] >= _FEWEST_VALUES)[cells.groups] & (cells.sizes > 0))
    return places[:0] if rows.batched or len(places) < _FEWEST_IN_ALL else places


def _wild(rows: GroupedRows, places: np.ndarray) -> np.ndarray:
    cells = rows.cells
    count = len(rows.names)
    if len(places) > _MOST_SORTED:
        residuals = cells.residuals(count)[places]
        if np.abs(residuals).max() < _FURTHEST_TAME * residuals.std():
            return places[:0]
    middles = medians(cells.groups, cells.values, count)
    offsets = (cells.values - middles[cells.groups])[places]
    wild = places[wild_values(offsets + np.median(middles), SIGNIFICANCE)]
    # Where much of a group is far out, that group is just a varied one.
    few = 3 * np.bincount(cells.groups[wild], minlength=count) <= rows.totals[1]
    return wild[few[cells.groups[wild]]]


def examine_wild_values(rows: GroupedRows) -> Remedied:
    if not len(places := _shaped(rows)):
        return None
    wild = _wild(rows, places)
    cells = rows.cells
    if len(wild):
        kept = np.ones(len(cells.groups))
        kept[wild] = 0
        cells = GroupCells(cells.groups, cells.values * kept, kept)
    return outliers_check((rows.observed,), [wild]), replace(rows, cells=cells)


def _histogram(scores: Values) -> Figure:
    counts, edges = np.histogram(scores, min(max(2 * math.isqrt(len(scores)), 6), 30), (-4, 4))
    width = edges[1] - edges[0]
    heights = counts / width / len(scores)
    x = np.linspace(-4, 4, 81)
    bell = np.exp(-(x**2) / 2) / math.sqrt(math.tau)
    marks = [
        Bars("seen", edges[1:] - width / 2, heights, 0.85 * width, role=MarkRole.DATA),
        Curve("bell", x, bell, role=MarkRole.PRIOR, label="Even bell"),
    ]
    across = Axis(-4, 4, "Sds from the group's average")
    panel = Panel(across, Axis(0, 1.15 * max(heights.max(), bell.max()), hidden=True), marks)
    return Figure([panel], "How often values lie so far from their group's average, beside the plain model's bell.")


def examine_long_tails(rows: GroupedRows) -> Remedied:
    """Each value is taken in sds of its own group, so that groups of different spread make no tail."""
    assert isinstance(rows, MeasuredRows)
    if not len(places := _shaped(rows)):
        return None
    scores = ratios(rows.cells.residuals(len(rows.names)), np.sqrt(rows.variances)[rows.cells.groups])[places]
    moments = SampleMoments.of(scores)
    skew = moments.skew
    clear = abs(skew) > _LEAST_SKEW and abs(moments.skew_score) > _CLEAR_SCORE
    says = "The values lie about evenly on either side of their group's average."
    if clear:
        says = f"There is a long tail of {'high' if skew > 0 else 'low'} values. Each average counts them all."
    check = Check(SKEW, Seen.YES if clear else Seen.NO, says, "a long tail", _SKEW_REMEDY, partial(_histogram, scores))
    return check, replace(rows, tail=1 if skew > 0 else -1)
