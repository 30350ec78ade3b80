"""The dips that part a column of numbers into lumps.

A dip is a stretch in which values lie clearly more thinly than in some stretch on each side of it. Stretches of all
sizes are scanned, so a long tail, which only ever thins out, has none.
"""

import math
from typing import NamedTuple

import numpy as np
from scipy import special

from engine.beliefs.odds import LOG_ODDS_TO_CLAIM
from engine.estimators.mixtures import gain_of_two
from engine.estimators.wild_values import wild_values
from engine.figures.marks import Values

_CELLS = 36  # by rank; half as many again go by size, and a few lie at the widest gaps
_WIDEST_GAPS = 8
_SPANS = (1, 2, 3, 4, 6, 8, 11, 15, 20, 27, 36)  # of a stretch, in cells
_DEEPEST = 0.75  # of the density on either side, below which a dip matters however many rows there are
_ROUND = (1, 2.5, 5)  # times a power of ten
_MOST_DIPS = 12
_SHALLOW = 0.45  # of the score that is needed, from which a dip is tried against usual shapes
_WILD = 0.001  # the significance at which a value is left out of that trial


class Dip(NamedTuple):
    """`score` is like a z-score against the weaker of its two sides, less a toll on small stretches, which are many.

    The toll is half of that of Dümbgen and Spokoiny's multiscale test.
    """

    place: float
    score: float


def fewest_in_a_lump(rows: int) -> int:
    """Fewer are stray values, however close together."""
    return int(np.clip(0.03 * rows, min(6, 2 + rows // 15), 30))


def _is_heaped(points: Values, counts: Values, unit: float, step: float) -> bool:
    """Whether multiples of `unit` are far commoner than their neighbours, as when some people round and others do not.

    Tight lumps that happen to lie at round numbers differ, in that nothing lies between them.
    """
    off = abs(points / unit - (points / unit).round())
    heaps = counts[off < 1e-6]
    if len(heaps) < 3 or heaps.max() > 0.6 * heaps.sum():
        return False
    neighbours = counts[(off >= 1e-6) & (off * unit < 1.01 * step)].sum() / (1 if unit < 2.5 * step else 2)
    between = counts[off >= 0.25].sum()
    common = heaps.sum() > 1.5 * neighbours + 3 * math.sqrt(neighbours + 1)
    return bool(common and between > 0.3 * (counts.sum() - heaps.sum()))


def resolution(points: Values, counts: Values) -> float:
    """The step to which the sorted, distinct `points` were rounded, or many of them were."""
    gaps = np.diff(points)
    step = float(np.quantile(gaps, 0.1, method="lower"))
    if counts.sum() > 1.5 * len(points) and counts.max() < 0.5 * counts.sum():
        step = float(np.quantile(gaps[gaps < 2.5 * step], 0.75, method="higher"))
    tied = points[counts > 1]
    power = math.floor(math.log10(np.ptp(tied))) if len(tied) > 2 else None
    for unit in (
        sorted(size * 10.0 ** (power - less) for size in _ROUND for less in (0, 1, 2)) if power is not None else ()
    ):
        if unit > 1.9 * step and _is_heaped(points, counts, unit, step):
            on = abs(points / unit - (points / unit).round()) < 1e-6
            points, counts, step = points[on], counts[on], unit
    return step


class _Counter:
    """Counts the values below any place, with each spread evenly over the step that it was rounded to."""

    def __init__(self, points: Values, counts: Values, step: float) -> None:
        self.step = step
        self.points = points
        self.counts = counts
        self._rows = np.append(0, counts.cumsum())
        self._sums = np.append(0, (counts * points).cumsum())

    def below(self, places: Values) -> Values:
        wholly, partly = (np.searchsorted(self.points, places + side * self.step / 2) for side in (-1, 1))
        rows = self._rows[partly] - self._rows[wholly]
        part = rows / 2 + (rows * places - (self._sums[partly] - self._sums[wholly])) / self.step
        return self._rows[wholly] + np.clip(part, 0, rows)

    def edges(self, low: float, high: float) -> Values:
        """Of the cells between two places."""
        inside = (self.points > low) & (self.points <= high)
        points, reached = self.points[inside], self.counts[inside].cumsum()
        if len(points) < 2:
            return np.empty(0)
        cells = min(_CELLS, max(reached[-1] // 2, 2))
        ranked = points[np.searchsorted(reached, np.arange(1, cells) / cells * reached[-1])]
        widest = np.argsort(np.diff(points))[-_WIDEST_GAPS:]
        half = self.step / 2
        even = np.linspace(points[0] - half, points[-1] + half, int(cells) // 2 + 1)
        crowded = ranked[1:][np.diff(ranked) == 0]
        return np.unique(
            [*even, *np.append(ranked, points[widest]) + half, *np.append(crowded, points[widest + 1]) - half]
        )


class _Stretches(NamedTuple):
    """Runs of cells, from the edge `first` to the edge `last`."""

    first: np.ndarray
    last: np.ndarray
    widths: Values
    rows: Values

    def take(self, places: np.ndarray) -> "_Stretches":
        return _Stretches(*(part[places] for part in self))


def _is_flanked(thin: _Stretches, thick: _Stretches, edges: int) -> np.ndarray:
    """Which have a dense enough stretch on both sides. In a single lump few do, which saves scoring the rest."""
    before, after = np.zeros((2, edges))
    np.maximum.at(before, thick.last, thick.rows / thick.widths)
    np.maximum.at(after, thick.first, thick.rows / thick.widths)
    flanks = np.maximum.accumulate(before)[thin.first], np.maximum.accumulate(after[::-1])[::-1][thin.last]
    return thin.rows / thin.widths < _DEEPEST * np.minimum(*flanks)


def _scores(thin: _Stretches, thick: _Stretches, beside: np.ndarray, total: float) -> Values:
    """For each `thin` stretch, the best score against any `thick` one that is `beside` it."""
    deep = (thin.rows / thin.widths)[:, None] < _DEEPEST * thick.rows / thick.widths
    dip, peak = np.nonzero(deep & beside)
    alone = [special.xlogy(each.rows, each.rows / each.widths) for each in (thin, thick)]
    rows = thin.rows[dip] + thick.rows[peak]
    density = rows / (thin.widths[dip] + thick.widths[peak])
    gains = alone[0][dip] + alone[1][peak] - rows * np.log(density)
    alike = total / np.minimum(thick.rows[peak], density * thin.widths[dip])
    best = np.zeros(len(thin.rows))
    np.maximum.at(best, dip, np.sqrt(2 * gains) - np.sqrt(np.log(np.maximum(alike, 1)) / 2))
    return best


def _deepest(counter: _Counter, low: float, high: float, fewest: int) -> Dip | None:
    """The surest dip between two places."""
    edges = counter.edges(low, high)
    if len(edges) < 4:
        return None
    below = counter.below(edges)
    first = np.concatenate([np.arange(len(edges) - span) for span in _SPANS])
    last = np.concatenate([np.arange(span, len(edges)) for span in _SPANS])
    every = _Stretches(first, last, edges[last] - edges[first], np.maximum(below[last] - below[first], 0))
    either_side = np.minimum(below[first] - below[0], below[-1] - below[last])
    # Edges were put at values, which flatters both kinds of stretch by about one row.
    thin = every._replace(rows=every.rows + 1).take(
        (every.widths > 1.99 * counter.step) & (either_side > fewest - 0.01)
    )
    thick = every._replace(rows=every.rows - 1).take(
        (every.widths > 0.99 * counter.step) & (every.rows > fewest - 0.01)
    )
    thin = thin.take(_is_flanked(thin, thick, len(edges)))
    sides = thick.last <= thin.first[:, None], thick.first >= thin.last[:, None]
    scores = np.minimum(*(_scores(thin, thick, beside, below[-1] - below[0]) for beside in sides))
    if not scores.any():
        return None
    surest = scores.argmax()
    within = thin.take(
        (thin.first >= thin.first[surest]) & (thin.last <= thin.last[surest]) & (scores >= 0.7 * scores.max())
    )
    emptiest = np.argmin(within.rows / within.widths)
    return Dip(float(edges[within.first[emptiest]] + within.widths[emptiest] / 2), float(scores.max()))


def needed_score(rows: int) -> float:
    """Values that are spread evenly, which is the hardest single lump to tell, pass it about one time in ten."""
    return min(0.3 + 0.36 * math.log(rows), 2.9)


def find_dips(values: Values) -> tuple[list[Dip], list[Dip]]:
    """The dips that are clear, in order, and the surest of those that are not in each lump that they leave.

    Among few values a real dip can fall short. It still counts if two usual shapes fit far better than any one.
    """
    centre = float(np.median(values))
    points, counts = np.unique(values, return_counts=True)
    if len(points) < 2:
        return [], []
    counter = _Counter(points - centre, counts.astype(float), resolution(points, counts.astype(float)))
    fewest = fewest_in_a_lump(len(values))
    needed = needed_score(len(values))
    clear: list[Dip] = []
    unclear: list[Dip] = []
    waiting = [(-math.inf, math.inf)]
    while waiting and len(clear) < _MOST_DIPS:
        low, high = waiting.pop()
        if (dip := _deepest(counter, low, high, fewest)) is None:
            continue
        passes = dip.score >= needed
        if _SHALLOW * needed <= dip.score < needed:
            own = values[(values > low + centre) & (values <= high + centre)]
            wild = wild_values(own, _WILD)
            own = np.delete(own, wild) if len(wild) < fewest else own
            passes = gain_of_two(own, dip.place + centre, counter.step / 2) >= LOG_ODDS_TO_CLAIM
        (clear if passes else unclear).append(dip._replace(place=dip.place + centre))
        if passes:
            waiting += [(low, dip.place), (dip.place, high)]
    return sorted(clear), sorted(unclear)
