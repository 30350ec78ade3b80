"""The form of a survival model: what multiplies its hazard, and whether that hazard is cut into periods."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from engine.analyses.survival.reading import Lives
from engine.bases.glm.predictors import Factor, Predictor
from engine.bases.sampled.script import plus
from engine.beliefs.distribution import number_text
from engine.estimators.periods import HazardPeriods, progress, unrounded
from engine.figures.marks import Values
from engine.formulas.keys import Key

SLOPE = "slope"
BEND = "bend"
CHANGE = "change"
TREND = "trend"
_BEND_LEVELS = (0.2, 0.5, 0.8)
_FEWEST_VALUES = 4  # different ones, for a number to be able to bend
_FEWEST_PERIODS = 4
_MOST_PERIODS = 24
_MOST_RISKS = 200  # one for each group and period
_MOST_SPELLS = 10_000  # beyond this many, periods are made fewer
_MANY_ROWS = 1000
_CLASSES = 12


class Covariate(NamedTuple):
    """What one coefficient multiplies: a factor less its mean, or for a bend, how far it is past a `knot`.

    A bend is taken less its own best straight line, of which `tilt` is the slope, so that slopes keep their meaning.
    That of a change is also multiplied by how far time has gone beyond its `pivot`.
    """

    kind: str
    factor: Factor
    offset: float
    knot: float | None = None
    tilt: float = 0.0
    pivot: float = 0.0

    @property
    def key(self) -> Key:
        return Key.of(self.kind, self.factor.name, *([] if self.knot is None else [number_text(self.knot, None)]))

    @property
    def predictor(self) -> Predictor:
        return self.factor.predictor

    def of(self, values: Values) -> Values:
        """From its predictor's values."""
        x = self.factor.of(values)
        return (x if self.knot is None else np.maximum(x - self.knot, 0) - self.tilt * x) - self.offset

    def text(self, x: str) -> str:
        """The same in the model language, from the text of its factor."""
        if self.knot is not None:
            x = f"max({x}{plus(-self.knot)}, 0){plus(-self.tilt, x)}"
        return f"({x}{plus(-self.offset)})"


def linear(kind: str, predictor: Predictor) -> list[Covariate]:
    return [Covariate(kind, factor, factor.mean) for factor in predictor.factors]


def bends(predictor: Predictor) -> list[Covariate]:
    """None for labels, or for numbers with very few values."""
    x = predictor.values
    if not predictor.continuous or len(np.unique(x)) < _FEWEST_VALUES:
        return []
    found = []
    for knot in np.unique(np.quantile(x, _BEND_LEVELS, method="nearest")).tolist():
        if x.min() < knot < x.max():
            past = np.maximum(x - knot, 0)
            tilt = float(number_text(past @ (x - x.mean()) / (len(x) * x.var()), 4))
            left = past - tilt * x
            offset = float(number_text(left.mean(), 4, left.std() / 100))
            found.append(Covariate(BEND, predictor.factors[0], offset, knot, tilt))
    return found


def matrix_of(
    covariates: Sequence[Covariate], places: np.ndarray, instead: Mapping[Predictor, Values] | None = None
) -> Values:
    """As (row, covariate) for the rows at `places`, where some predictors may have other values `instead`."""
    matrix = np.empty((len(places), len(covariates)), order="F")
    for at, each in enumerate(covariates):
        matrix[:, at] = each.of((instead or {}).get(each.predictor, each.predictor.values[places]))
    return matrix


def _classes(predictor: Predictor) -> np.ndarray:
    """A code for each row. Among many rows, numbers that are close in both rank and size share one."""
    values = predictor.values
    distinct, codes = np.unique(values, return_inverse=True)
    if len(values) < _MANY_ROWS or len(distinct) <= 2 * _CLASSES or not predictor.continuous:
        return codes
    levels = np.arange(1, _CLASSES) / _CLASSES
    return np.searchsorted(np.unique([np.quantile(values, levels), distinct[0] + levels * np.ptp(values)]), values)


class Spells(NamedTuple):
    """A life table: the events and the time at risk in one period, of rows that are alike.

    `places` has one of those rows for each spell, and `values` has their mean in each predictor.
    """

    periods: HazardPeriods
    places: np.ndarray
    values: Mapping[Predictor, Values]
    period: np.ndarray
    events: Values
    exposure: Values

    @classmethod
    def of(cls, lives: Lives, predictors: Sequence[Predictor]) -> "Spells":
        """Rows are alike if they share their group and their class of each predictor. Some row must have ended."""
        alike = lives.codes
        for codes in map(_classes, predictors):
            alike = np.unique(alike * (codes.max() + 1) + codes, return_inverse=True)[1]
        _, first, sizes = np.unique(alike, return_index=True, return_counts=True)
        ended = np.bincount(lives.codes, lives.events)
        count = min(
            1.5 * ended.sum() ** (1 / 3), _MOST_PERIODS, _MOST_RISKS / len(ended), 2 * _MOST_SPELLS / len(first)
        )
        weights = np.maximum(ended, 1)[lives.codes] ** -0.5  # so that a small group gets periods that suit it too
        periods = HazardPeriods.of(lives.times, lives.events, weights, max(round(count), _FEWEST_PERIODS))
        times = np.empty(len(alike))
        for group in lives.groups:
            times[group.places] = unrounded(group.times, group.events)
        exposure = periods.exposure(times, alike, np.ones(len(alike)))
        kind, period = np.nonzero(exposure)
        events = periods.tally(times, alike, lives.events)
        values = {each: (np.bincount(alike, each.values) / sizes)[kind] for each in predictors}
        return cls(periods, first[kind], values, period, events[kind, period], exposure[kind, period])

    @property
    def progress(self) -> Values:
        """Of each period, from −1 at the first event to 1 at the last."""
        return progress(np.bincount(self.period, self.events)).round(3)

    def cells(self, lives: Lives) -> np.ndarray:
        """A code for the group and period of each spell."""
        return lives.codes[self.places] * len(self.periods.starts) + self.period

    def matrix(self, covariates: Sequence[Covariate]) -> Values:
        matrix = matrix_of(covariates, self.places, self.values)
        changes = changing(covariates)
        matrix[:, changes] *= self.progress[self.period, None] - pivots(covariates)[changes]
        return matrix


def pivots(covariates: Sequence[Covariate]) -> Values:
    return np.array([each.pivot for each in covariates])


def changing(covariates: Sequence[Covariate]) -> np.ndarray:
    """A mask of those whose effect changes over time."""
    return np.array([each.kind == CHANGE for each in covariates], bool)


@dataclass(frozen=True, eq=False)
class HazardStructure:
    """With `flexible`, each group has a hazard of its own in each period. Otherwise the hazard is a Weibull's."""

    lives: Lives
    covariates: Sequence[Covariate]
    flexible: bool = False

    @property
    def predictors(self) -> list[Predictor]:
        """Those that were chosen, and the start date if there is a trend in it."""
        return list(dict.fromkeys(each.predictor for each in self.covariates))

    @cached_property
    def spells(self) -> Spells:
        return Spells.of(self.lives, self.predictors)

    def of_kind(self, kind: str) -> list[Covariate]:
        return [each for each in self.covariates if each.kind == kind]

    def has(self, kind: str, predictor: Predictor) -> bool:
        return any(each.predictor is predictor for each in self.of_kind(kind))
