"""Fits an impact: which controls count, which points are set aside, and how far placebo dates widen the range."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np

from engine.analyses.impact.controls import Controls
from engine.analyses.impact.counterfactual import FEWEST_DRAWS, ControlModel, Counterfactual, model_of, placebos
from engine.analyses.impact.parting import Parting
from engine.analyses.impact.reading import PanelData
from engine.bases.series.fitting import Stated
from engine.contract.assumptions import AFFECTED_CONTROLS, FALSE_ALARMS, OUTLIERS, PARTING, Departure, Policy
from engine.decisions.evidence import convincing
from engine.exact.state_space.fit import SeriesFit

_CELLS, _SKETCHED_CELLS = 200_000, 30_000  # draws times points
TOO_MANY_FALSE = 3  # of so few placebo dates: chance does that less than 1 time in 100
PLACEBO_INTERVAL = 0.95  # one that misses 0 is a false alarm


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
    draws = int(np.clip(cells / (stop - first) // FEWEST_DRAWS, 1 if problem.sketch else 3, 12)) * FEWEST_DRAWS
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
