"""The likelihood of the rate or the mean time of waits whose risk changes, with their shape integrated out."""

import math
from collections.abc import Iterator, Sequence

import numpy as np
from scipy import special

from engine.beliefs.arrays import Array, Interval, lazy
from engine.beliefs.belief import Belief
from engine.beliefs.grid import Grid, NoAreaError
from engine.estimators.life_table import LifeTable
from engine.exact.likelihoods import Likelihood, MeanWaitLikelihood, PoissonLikelihood, QuickLikelihood
from engine.exact.quadrature.nuisance import WithNuisance
from engine.exact.waits.branches import BRANCHES, WaitBranch, positive_times
from engine.exact.waits.families import WaitFamily

FEWEST_MODEL_FREE = 20  # events


class ChangingRiskLikelihood(WithNuisance):
    """Of the rate. The data weigh the `families`."""

    branches: Sequence[WaitBranch]

    def __init__(self, families: Sequence[WaitFamily], events: Array, times: Array) -> None:
        self.families = families
        self._table = LifeTable.of(events, positive_times(times))
        self._events = float(events.sum())
        self.branches = [BRANCHES[family](self._table) for family in families]

    @property
    def support(self) -> Interval:
        return 0.0, math.inf

    def _guesses(self) -> list[tuple[float, float]]:
        return [(branch.peak.rate, branch.peak.rate / math.sqrt(self._events + 10)) for branch in self.branches]

    def effective(self) -> PoissonLikelihood:
        """Waits at a steady rate that would pin the rate down about as well."""
        low, middle, high = self._near[0].quantile(special.ndtr(np.array([-1.0, 0, 1])))
        events = max(round(4 / math.log(high / low) ** 2 - 0.5), min(self._events, 1))
        return PoissonLikelihood(events, (events + 2 / 3) / middle)

    def model_free(self) -> PoissonLikelihood:
        """The same for the Kaplan–Meier mean, which holds where no family does."""
        if self._events < FEWEST_MODEL_FREE:
            return self.effective()
        mean, variance = self._table.mean()
        events = max(round(1 / variance), 1)
        return PoissonLikelihood(events, events * mean)

    def discounted(self, design_effect: float) -> PoissonLikelihood:
        return self.effective().discounted(design_effect)


class ChangingRiskMeanLikelihood(Likelihood):
    """The same, of the mean time."""

    def __init__(self, families: Sequence[WaitFamily], events: Array, times: Array) -> None:
        self.rates = ChangingRiskLikelihood(families, events, times)

    @property
    def support(self) -> Interval:
        return 0.0, math.inf

    @property
    def empty(self) -> bool:
        return False

    @lazy
    def _shape(self) -> Belief | None:
        try:
            return Grid(self._log, self.support, self.landmarks[::4], tolerance=1e-5, depth=40)
        except NoAreaError:
            return None

    def normalised(self) -> Belief | None:
        return self._shape

    @property
    def landmarks(self) -> Array:
        return 1 / self.rates.landmarks[::-1]

    def _log(self, x: Array) -> Array:
        return np.fmax(self.rates.log(1 / x), -np.inf)

    def sketches(self) -> Iterator[QuickLikelihood]:
        return map(_of_reciprocal, self.rates.sketches())

    def effective(self) -> MeanWaitLikelihood:
        return MeanWaitLikelihood(self.rates.effective())

    def model_free(self) -> MeanWaitLikelihood:
        return MeanWaitLikelihood(self.rates.model_free())

    def discounted(self, design_effect: float) -> MeanWaitLikelihood:
        return self.effective().discounted(design_effect)


def _of_reciprocal(sketch: QuickLikelihood) -> QuickLikelihood:
    return QuickLikelihood(lambda x: sketch.log(1 / x), sketch.floor)


def model_free(likelihood: Likelihood) -> Likelihood:
    if isinstance(likelihood, ChangingRiskLikelihood | ChangingRiskMeanLikelihood):
        return likelihood.model_free()
    return likelihood
