"""The checks of two columns of numbers, whose correlation is wanted."""

import math
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from typing import NamedTuple

import numpy as np

from engine.beliefs.arrays import lazy
from engine.contract.assumptions import AUTOCORRELATION, CURVE, OUTLIERS, SKEW, Check, Policy, Seen
from engine.contract.roles import Roles, Rows
from engine.estimators import correlations
from engine.estimators.correlations import CurveFit, RankBins, correlation_of, standardised
from engine.estimators.design_effects import autocorrelation
from engine.figures.axis import Axis, are_years
from engine.figures.figure import Figure, Panel
from engine.figures.marks import Curve, Mark, MarkRole, Values
from engine.inputs.priors import LEVEL
from engine.observations.departures.autocorrelation import examine_autocorrelation
from engine.observations.departures.checking import Examination
from engine.observations.departures.clusters import examine_clusters
from engine.observations.departures.scatter import scatter_panel
from engine.observations.observed import Observed
from engine.observations.periods import FEWEST_PERIODS, numbered_times, row_times
from engine.tables.row_caches import row_cache
from engine.wording.chances import shortened
from engine.wording.nouns import listed
from engine.wording.numbers import plain

FEWEST_PAIRS = 3
_FEWEST_TESTED = 8  # points, for a wild one or a curve to show
_CURVE_SIGNIFICANCE = 0.002  # in each of the two directions
_WANDERING_SIGNIFICANCE = (0.02, 0.2)  # for the series that shows it more, and for the other
_MOST_DRAWN = 400


class Basis(NamedTuple):
    """What the points are. `subject` starts a sentence about both, and `axis` names one."""

    subject: str
    axis: str
    dots: str


AS_GIVEN = Basis("{} and {}", "{}", "Each dot is a row")
_SURPRISES = Basis(
    "changes in {} and {}",
    "{}, unexpected change",
    "Each dot is one time: how far both were from what their past led one to expect, in sds",
)
_WITHIN_DATES = Basis("{} and {} on any one date", "{}, less its date's average", "Each dot is a row")


@dataclass(frozen=True, eq=False)
class NumberPairs:
    """The points whose correlation is taken. Remedies may set `wild` ones aside, or put all on another `basis`."""

    roles: Roles
    rows: Rows
    x: Values
    y: Values
    wild: tuple[Values, Values] = (np.empty(0), np.empty(0))
    basis: Basis = AS_GIVEN
    fitted: int = 0  # coefficients that were spent on the basis
    design_effect: float = 1.0
    tail_effect: float = 1.0
    long_tails: bool = False
    curve: CurveFit | None = None
    sideways: bool = False  # whether the curve is that of x on y

    @lazy
    def scores(self) -> tuple[Values, Values]:
        return correlations.standardised(self.x), correlations.standardised(self.y)

    @lazy
    def correlation(self) -> float:
        return correlation_of(*self.scores)

    @lazy
    def binned(self) -> tuple[RankBins, RankBins]:
        return RankBins.of(self.x), RankBins.of(self.y)

    @lazy
    def ranks(self) -> tuple[Values, Values]:
        of_x, of_y = self.binned
        return of_x.scores(), of_y.scores()

    @lazy
    def by_ranks(self) -> tuple[float, float] | None:
        """With long tails: the correlation of the ranks, and how many normal points it is worth."""
        if not self.long_tails:
            return None
        effect = max(correlations.jackknife_effect(*self.ranks), 1.0)
        return correlation_of(*self.ranks), FEWEST_PAIRS + (self.independent - FEWEST_PAIRS) / effect

    @lazy
    def path(self) -> tuple[Values, Values]:
        """Points on the curve, or else the ends of the line of least squares."""
        if self.curve is not None:
            return (self.curve.y, self.curve.x) if self.sideways else (self.curve.x, self.curve.y)
        ends = np.array([self.x.min(), self.x.max()])
        slope = self.correlation * self.y.std() / (self.x.std() or 1)
        return ends, self.y.mean() + slope * (ends - self.x.mean())

    @property
    def independent(self) -> float:
        """How many independent points these are worth."""
        return FEWEST_PAIRS + max(len(self.x) - self.fitted - FEWEST_PAIRS, 0) / self.design_effect

    @property
    def worth(self) -> float:
        """How many independent, normal points would tell as much about the correlation."""
        return FEWEST_PAIRS + (self.independent - FEWEST_PAIRS) / self.tail_effect

    def panel(self, names: tuple[str, str] | None = None) -> Panel:
        x, y = map(self.basis.axis.format, names or [self.roles.column(role).name for role in "xy"])
        return scatter_panel((self.x, self.y), (x, y), self.wild, self.path)


Remedied = tuple[Check, NumberPairs] | None  # with the points as they would be if the departure were allowed for


def _picture(pairs: NumberPairs, description: str) -> Callable[[], Figure]:
    return lambda: Figure([pairs.panel()], description)


def _fisher(correlation: float) -> float:
    return math.atanh(min(max(correlation, -0.999), 0.999))


def _examine_wild(pairs: NumberPairs) -> Remedied:
    if len(pairs.x) < _FEWEST_TESTED:
        return None
    wild = correlations.wild_points(pairs.x, pairs.y)
    seen = Seen.NO
    says = "No point lies far from all the others."
    tame = pairs
    if len(wild):
        rows = pairs.rows._replace(used=np.delete(pairs.rows.used, wild))
        points = np.delete(pairs.x, wild), np.delete(pairs.y, wild)
        tame = NumberPairs(pairs.roles, rows, *points, wild=(pairs.x[wild], pairs.y[wild]))
        numbers = [f"{pairs.roles.table.row_number(row):,}" for row in np.unique(pairs.rows.used[wild]).tolist()]
        which, them = (f"Row {numbers[0]} lies", "it") if len(numbers) == 1 else (f"Rows {listed(numbers)} lie", "them")
        before, after = (plain(round(each.correlation, 2)) for each in (pairs, tame))
        says = f"{which} far from the others. The correlation is {before} with {them}, and {after} without."
        moved = abs(_fisher(pairs.correlation) - _fisher(tame.correlation)) * math.sqrt(len(tame.x))
        seen = Seen.YES if moved > 0.5 else Seen.NO  # in standard errors
    brief = "a wild point" if len(wild) < 2 else f"{len(wild):,} wild points"
    remedy = "points far beyond all others, by a robust distance, were set aside"
    picture = _picture(tame, "Each dot is a row. Any wild one is a ring.")
    return Check(OUTLIERS, seen, says, brief, remedy, picture), tame


def _times(pairs: NumberPairs) -> tuple[Values, bool] | None:
    """Each point's own time and whether that is a date: from the dates, or else from a column such as "year"."""
    times = row_times(pairs.roles)
    dates = times is not None
    if not dates:
        times = numbered_times(pairs.roles, {pairs.roles.column(role).name for role in "xy"})
    if times is None or np.isnan(times := times[pairs.rows.used]).mean() > 0.1:
        return None
    return times, dates


def _series_picture(pairs: NumberPairs, times: Values, series: list[Values], dates: bool) -> Figure:
    shown = np.unique(np.linspace(0, len(times) - 1, _MOST_DRAWN).astype(int))
    lines = [standardised(values)[shown] for values in series]
    names = [shortened(pairs.roles.column(role).name, 24) for role in "xy"]
    marks: list[Mark] = [
        Curve(f"series {k}", times[shown], line, thin=True, role=MarkRole.SERIES, series=k, label=names[k])
        for k, line in enumerate(lines)
    ]
    across = replace(Axis.around(times[0], times[-1]), dates=dates, years=not dates and are_years(times))
    heights = replace(Axis.around(float(np.min(lines)), float(np.max(lines))), hidden=True)
    return Figure([Panel(across, heights, marks)], "The two over time, each on a scale of its own.")


def _examine_time(pairs: NumberPairs) -> Remedied:
    """If both wander, they are compared within dates where they vary most there, and otherwise by their surprises."""
    if (found := _times(pairs)) is None:
        return None
    dated = np.flatnonzero(~np.isnan(found[0]))
    times, first, codes = np.unique(found[0][dated], return_index=True, return_inverse=True)
    if len(times) < FEWEST_PERIODS:
        return None
    both = pairs.x[dated], pairs.y[dated]
    series = [np.bincount(codes, values) / np.bincount(codes) for values in both]
    p_values = sorted(autocorrelation(values).p_value for values in series)
    wander = all(p < limit for p, limit in zip(p_values, _WANDERING_SIGNIFICANCE, strict=True))
    if not wander and 2 * len(times) <= len(dated):
        return _examine_influences(examine_autocorrelation, pairs)
    within = [values - means[codes] for values, means in zip(both, series, strict=True)]
    if all(2 * left.var() > values.var() for left, values in zip(within, both, strict=True)):
        rows = pairs.rows._replace(used=pairs.rows.used[dated])
        steady = NumberPairs(pairs.roles, rows, within[0], within[1], basis=_WITHIN_DATES, fitted=len(times) - 1)
        remedy = "the correlation is that within dates"
    else:
        left = correlations.prewhitened(series[0], series[1], times)
        rows = pairs.rows._replace(used=pairs.rows.used[dated[first]][-len(left.x) :])
        steady = NumberPairs(pairs.roles, rows, left.x, left.y, basis=_SURPRISES, fitted=left.terms)
        remedy = "the correlation is that of what a linear trend and the last values of both series leave unexplained"
    says = "They do not both wander over time."
    if wander:
        before, after = (plain(round(each.correlation, 2)) for each in (pairs, steady))
        says = "Both wander over time, which can make unrelated things seem linked. "
        says += f"The correlation is {before} as they stand, and {after} without the wandering."
    picture = partial(_series_picture, pairs, times, series, found[1])
    seen = Seen.YES if wander else Seen.NO
    return Check(AUTOCORRELATION, seen, says, "levels that wander over time", remedy, picture), steady


class _Influences:
    """A correlation is about the mean of its points' influences, so the checks of a mean serve for it."""

    scale = LEVEL

    def level(self, observed: Observed) -> float:
        return 0.0

    def residuals(self, observed: Observed) -> Values:
        return observed.values


def _examine_influences(examine: Examination, pairs: NumberPairs) -> Remedied:
    pulls = correlations.influences(*pairs.scores)
    observed = Observed(np.dot, pairs.roles, pairs.rows, pulls, np.ones(len(pulls)), design_effect=pairs.design_effect)
    if (examined := examine(_Influences(), (observed,), Policy())) is None:
        return None
    return examined.check, replace(pairs, design_effect=examined.remedied()[0].design_effect)


def _examine_units(pairs: NumberPairs) -> Remedied:
    if len(pairs.roles.table.names) <= 2:  # no column is left to be a unit
        return None
    return _examine_influences(examine_clusters, pairs)


def _examine_tails(pairs: NumberPairs) -> Remedied:
    count = len(pairs.x)
    if count <= FEWEST_PAIRS + 1:
        return None
    effect = max(correlations.jackknife_effect(*pairs.scores), 1.0)
    of_ranks = correlation_of(*pairs.ranks)
    widened = replace(pairs, tail_effect=effect, long_tails=True)
    seen = Seen.YES
    # For normal points the effect is 1, with a variance of about 8 / n, and more if they are very few.
    if effect > max(1 + 2 * math.sqrt(8 / count) + 60 / count**2, 1.15):
        worth = FEWEST_PAIRS + (count - FEWEST_PAIRS) / effect
        says = f"The correlation leans on a few far points, so it is only as sure as one of {plain(worth, 2)} points."
    elif abs(_fisher(of_ranks)) - abs(_fisher(pairs.correlation)) > max(1 / math.sqrt(count), 0.05):
        says = f"A few far points hold the correlation down. That of the ranks is {plain(round(of_ranks, 2))}."
    else:
        seen = Seen.NO
        says = "The correlation rests evenly on all the points."
    remedy = "the interval comes from the jackknife variance of Fisher's z, and the ranks also count as evidence"
    return Check(SKEW, seen, says, "long tails", remedy, _picture(pairs, "Each dot is a row.")), widened


def _examine_curve(pairs: NumberPairs) -> Remedied:
    if len(pairs.x) < _FEWEST_TESTED or not (np.ptp(pairs.x) and np.ptp(pairs.y)):
        return None
    of_x, of_y = pairs.binned
    fits = [
        correlations.fit_curve(pairs.x, pairs.y, of_x, pairs.scores),
        correlations.fit_curve(pairs.y, pairs.x, of_y, pairs.scores[::-1]),
    ]
    # A bend matters if it explains a fair part of what the line leaves, or more than the line itself does.
    bent = [
        fit
        for fit in fits
        if fit.p_value(pairs.independent) < _CURVE_SIGNIFICANCE
        and fit.by_curve - fit.by_line > max(min(0.05, fit.by_line), 0.1 * fit.by_line)
    ]
    best = max(bent or fits[:1], key=lambda fit: fit.log_bf(pairs.independent))
    curved = replace(pairs, curve=best, sideways=best is fits[1])
    says = "A curve fits the points little better than a straight line."
    if bent:
        says = f"A curve explains {best.by_curve:.0%} of the variation, and a straight line only {best.by_line:.0%}."
    remedy = "the evidence of a link also counts a polynomial in the ranks, under Zellner's prior"
    picture = _picture(curved, "Each dot is a row, and the curve is the one that fits best.")
    return Check(CURVE, Seen.YES if bent else Seen.NO, says, "a curve", remedy, picture), curved


_EXAMINATIONS = (
    _examine_wild,
    _examine_time,
    _examine_units,
    _examine_tails,
    _examine_curve,
)


@row_cache(maxsize=4)
def checked_pairs(pairs: NumberPairs, policy: Policy) -> tuple[NumberPairs, tuple[Check, ...]]:
    """Keyed on the rows, so that no edit of anything else runs a test again. Each test sees the remedies before it."""
    checks = []
    for examine in _EXAMINATIONS:
        if examined := examine(pairs):
            check, remedied = examined
            checks.append(replace(check, allowed=policy.allows(check)))
            pairs = remedied if checks[-1].allowed else pairs
    return pairs, tuple(checks)
