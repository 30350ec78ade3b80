"""What would have happened without it, the effect, and the same test at dates when nothing was done."""

import math
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy import special

from engine.analyses.impact.controls import ControlChoice, Controls
from engine.analyses.impact.parting import Parting
from engine.analyses.impact.reading import FEWEST_BEFORE, PanelData
from engine.bases.series.fitting import FittedSeries, Stated
from engine.bases.series.reading import TimeSeries
from engine.contract.assumptions import AFFECTED_CONTROLS, FALSE_ALARMS, OUTLIERS, PARTING, Departure, Policy
from engine.decisions.evidence import convincing, log_odds_of_estimates
from engine.exact.state_space.fit import SeriesFit
from engine.figures.marks import Values
from engine.tables.row_caches import row_cache

_FEWEST_DRAWS = 320
_CELLS, _SKETCHED_CELLS = 200_000, 30_000  # draws times points
_MOST_PLACEBOS = 8
TOO_MANY_FALSE = 3  # of so few placebo dates: chance does that less than 1 time in 100
_FEW_EVENTS = 30
_FEWEST_FOR_WILD = 4
_WILD = 8.0  # sds
PLACEBO_INTERVAL = 0.95  # one that misses 0 is a false alarm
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
        draws = self.without[:_FEWEST_DRAWS, counted]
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
    return model.forecast(model.before(first, _FEWEST_DRAWS), slice(first, first + length))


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


class ImpactProblem(NamedTuple):
    """The controls, with the stretch that counts, and what may be assumed.

    A `sketch` is for a start that is being dragged. It reuses one fit of all the points, whose choice of seasons and
    incidents has the benefit of hindsight. Otherwise nothing is learned from the series after the start.
    """

    controls: Controls
    stated: Stated
    policy: Policy
    rival_events: tuple[str, ...]  # the names of those that cannot be told from the action
    sketch: bool = False

    @property
    def panel(self) -> PanelData:
        return self.controls.panel

    def heeds(self, departure: Departure) -> bool:
        """Whether it is to be allowed for, if it is found."""
        wish = self.policy.wish(departure)
        return not self.policy.textbook if wish is None else wish


@dataclass(frozen=True, eq=False)
class Impact:
    """There is a second of the `readings` if some control may have been affected itself: one that does without it."""

    before: SeriesFit
    readings: list[Counterfactual]
    placebos: list[Counterfactual]
    widening: float  # that the placebo dates call for
    wild: tuple[int, ...]
    parting: Parting | None

    @cached_property
    def outcome(self) -> Counterfactual:
        """The readings together, with equal weight."""
        if len(self.readings) == 1:
            return self.readings[0]
        return replace(self.readings[0], without=np.vstack([each.without for each in self.readings]))

    @property
    def model(self) -> ControlModel:
        return self.readings[0].model

    @property
    def log_odds(self) -> float:
        agree = len({each.score > 0 for each in self.readings}) == 1
        return min([*(each.log_odds for each in self.readings), *([] if agree else [0.0])])

    @property
    def claimed(self) -> bool:
        return convincing(self.log_odds)


def _widening(tests: list[Counterfactual]) -> float:
    """The root mean square of the scores. The worst two are tamed, as one past incident could spoil that many."""
    if sum(test.beyond_chance for test in tests) < TOO_MANY_FALSE:
        return 1.0
    scores = np.sort([abs(test.score) for test in tests])
    return float(np.sqrt(np.mean(scores.clip(max=scores[-TOO_MANY_FALSE]) ** 2)))


def fit_impact(problem: ImpactProblem) -> Impact:
    controls = problem.controls
    first, stop = controls.first, controls.stop
    odd, doubtful = controls.suspects if problem.heeds(AFFECTED_CONTROLS) else ((), ())
    left_out = [odd, *([odd + doubtful] if doubtful else [])]
    known = len(problem.panel.series) if problem.sketch else first
    models = [model_of(problem.panel, controls.comparison(each), problem.stated, known) for each in left_out]
    cells = _SKETCHED_CELLS if problem.sketch else _CELLS
    draws = int(np.clip(cells / (stop - first) // _FEWEST_DRAWS, 1 if problem.sketch else 3, 12)) * _FEWEST_DRAWS
    fits = [model.before(first, draws) for model in models]
    compared = bool(models[0].comparison.used)
    partings = [Parting.of(fit) if compared else None for fit in fits]
    readings = [
        Counterfactual(
            model, first, model.forecast(fit, slice(first, stop), parting if problem.heeds(PARTING) else None)
        )
        for model, fit, parting in zip(models, fits, partings, strict=True)
    ]
    wild = readings[0].wild()
    if problem.heeds(OUTLIERS):
        readings = [replace(each, set_aside=wild) for each in readings]
    tests = placebos(models[0], first, stop - first)
    widening = _widening(tests)
    if widening > 1 and problem.heeds(FALSE_ALARMS):
        readings = [each.widened(widening) for each in readings]
    return Impact(fits[0], readings, tests, widening, wild, partings[0])
