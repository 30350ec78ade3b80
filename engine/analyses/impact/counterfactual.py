"""What would have happened without it, after the start or at placebo dates when nothing was done."""

import math
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from numpy.typing import NDArray
from scipy import special

from engine.analyses.impact.controls import ControlChoice
from engine.analyses.impact.parting import Parting
from engine.analyses.impact.reading import FEWEST_BEFORE, PanelData
from engine.bases.series.fitting import FittedSeries, Stated
from engine.bases.series.reading import TimeSeries
from engine.decisions.evidence import log_odds_of_estimates
from engine.exact.state_space.fit import SeriesFit
from engine.figures.marks import Values
from engine.tables.row_caches import row_cache

FEWEST_DRAWS = 320
_MOST_PLACEBOS = 8
_FEW_EVENTS = 30
_FEWEST_FOR_WILD = 4
_WILD = 8.0  # sds
_Z = float(special.ndtri(0.975))


@dataclass(frozen=True, eq=False)
class ControlModel:
    """The series against one choice of controls, fitted to the points before `known`."""

    panel: PanelData
    comparison: ControlChoice
    stated: Stated
    known: int

    @cached_property
    def baseline(self) -> Values:
        return self.comparison.baseline(self.panel)

    @cached_property
    def used(self) -> NDArray[np.bool_]:
        return FittedSeries(self.panel.series, self.stated).used

    @cached_property
    def _counts_events(self) -> bool:
        """Small whole numbers that vary about as much as chance would make them."""
        series = self.panel.series
        values = series.values[: self.known]
        whole = values.min() >= 0 and not (values % 1).any() and (series.added or (series.sizes == 1).all())
        return bool(whole and np.median(values) < _FEW_EVENTS and np.diff(values).var() > values.mean() / 2)

    @cached_property
    def _series(self) -> TimeSeries:
        series = self.panel.series
        if self._counts_events:
            return replace(series, kind="counts", sizes=series.sizes * self.baseline)
        return replace(series, values=series.values / self.baseline)

    @cached_property
    def _regressors(self) -> Values | None:
        return self.comparison.regressors(self.panel)

    def _controls(self, points: slice) -> Values | None:
        return None if self._regressors is None else self._regressors[points]

    @cached_property
    def fitted(self) -> FittedSeries:
        known = self._series.take(np.arange(len(self._series)) < self.known)
        return FittedSeries(known, self.stated, self._controls(slice(self.known)))

    def before(self, first: int, draws: int) -> SeriesFit:
        """The fit of the points before `first`, which is weighed again if more are known."""
        fit = self.fitted.model
        return fit.with_draws(draws) if first == self.known else fit.before(first, draws)

    def forecast(self, before: SeriesFit, points: slice, parting: Parting | None = None) -> Values:
        """Draws by points, on the scale of the series. A `parting` is carried on in some of them."""
        series = self._series
        events = self.fitted.event_columns(series.times[points])
        ahead = before.forecast(series.positions[points], series.sizes[points], events, self._controls(points))
        observed = ahead.observed
        if parting is not None and parting.seen:
            sizes = series.sizes[points] if self._counts_events else 1
            observed = observed + parting.shifts(series.positions[points], ahead.level) * sizes
        return observed / self.panel.series.sizes[points] if self._counts_events else observed * self.baseline[points]

    def weights(self, points: slice) -> Values:
        """How much each point counts towards a total."""
        series = self.panel.series
        return np.where(self.used[points], series.sizes[points] if series.added else 1.0, 0.0)


model_of = row_cache(maxsize=8)(ControlModel)


def score(differences: Values) -> float:
    """How many sds their median lies from 0, where the end of their central 95% on that side is 1.96."""
    low, middle, high = np.quantile(differences, [0.025, 0.5, 0.975])
    reach = middle - low if middle > 0 else high - middle
    return float(np.clip(_Z * middle / reach, -1e6, 1e6)) if reach else math.copysign(_Z, middle) * bool(middle)


@dataclass(frozen=True, eq=False)
class Counterfactual:
    """Some points against `without`: draws of what they would have been, by draw and point."""

    model: ControlModel
    first: int
    without: Values
    set_aside: tuple[int, ...] = ()  # places among its points

    @property
    def points(self) -> slice:
        return slice(self.first, self.first + self.without.shape[1])

    @cached_property
    def weights(self) -> Values:
        weights = self.model.weights(self.points)
        weights[list(self.set_aside)] = 0
        return weights

    @property
    def actual(self) -> Values:
        return self.model.panel.series.levels[self.points]

    @cached_property
    def total_without(self) -> Values:
        return self.without @ self.weights

    @cached_property
    def total(self) -> Values:
        """Of the effect."""
        return self.actual @ self.weights - self.total_without

    @property
    def effect(self) -> Values:
        return self.total / self.weights.sum()

    @cached_property
    def lift(self) -> Values | None:
        """None unless the total without it is surely above 0."""
        least = np.quantile(self.total_without, 0.02)
        return self.total / np.maximum(self.total_without, least / 2) if least > 0 else None

    @cached_property
    def score(self) -> float:
        return score(self.total)

    @property
    def beyond_chance(self) -> bool:
        return abs(self.score) > _Z

    @cached_property
    def log_odds(self) -> float:
        """That there was an effect. Half of all real ones are taken to be over twice their standard error."""
        return float(log_odds_of_estimates(np.array([self.score]), np.ones(1), 2.0)[0])

    def wild(self) -> tuple[int, ...]:
        """The places of lone points whose effect is far from that at all others. A burst at the start is not wild."""
        counted = np.flatnonzero(self.weights)
        if len(counted) < _FEWEST_FOR_WILD:
            return ()
        draws = self.without[:FEWEST_DRAWS, counted]
        gaps = (self.actual[counted] - draws.mean(axis=0)) / np.maximum(draws.std(axis=0), 1e-300)
        distances = np.abs(gaps - np.median(gaps))
        far = distances > _WILD * max(1.4826 * float(np.median(distances)), 1.0)
        far[: far.argmin()] = False
        lone = far & ~np.append(far[1:], False) & ~np.append(False, far[:-1])
        return tuple(counted[lone].tolist()) if lone.sum() <= 1 + len(counted) // 50 else ()

    def widened(self, factor: float) -> "Counterfactual":
        middle = np.median(self.without, axis=0)
        return replace(self, without=middle + factor * (self.without - middle))


@row_cache(maxsize=8 * _MOST_PLACEBOS)
def _placebo(model: ControlModel, first: int, length: int) -> Values:
    return model.forecast(model.before(first, FEWEST_DRAWS), slice(first, first + length))


def placebos(model: ControlModel, first: int, length: int) -> list[Counterfactual]:
    """Stretches before `first` that do not overlap. They start at multiples of a power of 2, so a drag reuses them."""
    used = np.flatnonzero(model.used)
    earliest = max(first // 3, int(used[FEWEST_BEFORE - 1]) + 1)
    stride = 2 ** max(math.ceil(math.log2(max(first - earliest, 1) / (_MOST_PLACEBOS + 1))), 0)
    length = min(length, stride)
    starts = range(-(-earliest // stride) * stride, first - length + 1, stride)[-_MOST_PLACEBOS:]
    drawn = min(stride, 4 ** math.ceil(math.log(max(length, 64), 4)))
    tests = (Counterfactual(model, start, _placebo(model, start, drawn)[:, :length]) for start in starts)
    return [test for test in tests if test.weights.any()]
