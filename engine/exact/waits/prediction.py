"""Single waits and their totals, where the risk changes with the wait."""

import math
from collections.abc import Callable
from functools import partial

import numpy as np

from engine.beliefs.arrays import Array
from engine.beliefs.belief import Belief
from engine.exact.quadrature.nuisance import JointDraws, JointPosterior
from engine.exact.shapes.families import log_gamma_ratio
from engine.exact.shapes.populations import average_density
from engine.exact.waits.families import WaitFamily
from engine.exact.waits.likelihood import ChangingRiskLikelihood

_DRAWS = 377


class ChangingWaits:
    """Given a belief about the rate. The sum of several waits is taken to be a gamma with their variance."""

    def __init__(self, likelihood: ChangingRiskLikelihood, rate: Belief) -> None:
        self.families = likelihood.families
        self._joint = JointPosterior(likelihood.branches, rate)
        self._draws = self._joint.evenly(_DRAWS)

    @property
    def typical(self) -> tuple[WaitFamily, float]:
        """The likelier family, and its median shape."""
        branch = round(self._draws.branch.mean())
        return self.families[branch], math.exp(np.median(self._draws.u[self._draws.branch == branch]))

    def _each(self, draws: JointDraws, of: Callable[[WaitFamily, Array, Array], Array]) -> Array:
        """`of` takes a family with its rates and shapes, and gives a column for each."""
        owns = {family: draws.branch == place for place, family in enumerate(self.families)}
        parts = [of(family, draws.x[own], np.exp(draws.u[own])) for family, own in owns.items()]
        found = np.empty(parts[0].shape[:-1] + draws.x.shape)
        for own, part in zip(owns.values(), parts, strict=True):
            found[..., own] = part
        return found

    @np.errstate(all="ignore")
    def lasting(self, times: Array, levels: Array) -> Array:
        """Quantiles of the share that lasts beyond each time."""
        shares = self._each(self._draws, lambda family, rates, shapes: family.lasting(times[:, None], rates, shapes))
        return np.quantile(shares, levels, 1)

    def predict(self, count: float, mean_time: Belief) -> Belief:
        draws = self._draws
        variances = self._each(draws, lambda family, _, shapes: family.relative_variance(shapes))

        def log_densities(time: Array) -> Array:
            if count > 1:
                return log_gamma_ratio(time * draws.x / count, count / variances) - np.log(time)
            return self._each(draws, lambda family, rates, shapes: family.log_density(time, rates, shapes))

        totals = self._each(draws, partial(_total, count, np.random.default_rng(0)))
        hints = np.quantile(totals, [0, 0.1, 0.5, 0.9, 1])
        sd = None
        if mean_time.mean is not None and mean_time.sd is not None:
            sd = math.sqrt(count * np.mean(variances / draws.x**2) + (count * mean_time.sd) ** 2)
        return average_density(log_densities, (0.0, math.inf), hints, (mean_time.mean and count * mean_time.mean, sd))

    def simulate(self, rates: Array, count: float, rng: np.random.Generator) -> Array:
        return self._each(self._joint.beside(rates, rng), partial(_total, count, rng))


def _total(count: float, rng: np.random.Generator, family: WaitFamily, rates: Array, shapes: Array) -> Array:
    if count == 1:
        return family.draw(rates, shapes, rng)
    variances = family.relative_variance(shapes)
    return rng.gamma(count / variances, variances / rates)
