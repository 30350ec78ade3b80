"""Partial pooling under each family of population: Beta, Gamma and Normal."""

import math

import numpy as np

from engine.beliefs.arrays import Array
from engine.beliefs.belief import Belief
from engine.exact.conjugate.components import BETAS, GAMMAS, POSITIVE_MEANS, Pair, RateComponents, pooled_moments
from engine.exact.conjugate.rescaled import MEANS
from engine.exact.hierarchical.pooling import FAR, LADDER, PartialPooling
from engine.exact.overdispersion.densities import LogJoint
from engine.exact.quadrature.sums import RowSum


class BetaPooling(PartialPooling):
    """The place is the mean, and the agreement is the concentration."""

    text = "Beta(mean * concentration, (1 - mean) * concentration)"
    _family: RateComponents = BETAS
    _highest_level = 30.0

    def _whole_agreement(self, total: float) -> float:
        return total

    def _level(self, place: Array, agreement: Array) -> Array:
        return self._scaled.link(place)

    def _likely_places(self, agreements: Array) -> Array:
        return self._scaled.back(self._likely_levels(agreements))

    def _strength(self, agreement: float, means: Array) -> Array:
        return np.full(np.shape(means), agreement)

    def draws_like(self, a: Array, b: Array, rng: np.random.Generator) -> Pair:
        return _ranked_as(self.place, a / (a + b), rng), _ranked_as(self.agreement, a + b, rng)


class PositiveMeanPooling(BetaPooling):
    """A Gamma in a Beta's terms: the place is its mean, and the agreement is how many values it is worth."""

    _family = POSITIVE_MEANS
    _highest_level = math.inf

    def _log_joint(self, events: Array, sizes: Array) -> LogJoint:
        by_shape = super()._log_joint(events, sizes)
        return lambda level, agreement: by_shape(level, (agreement + level).clip(-200, 200))

    def draws_like(self, a: Array, b: Array, rng: np.random.Generator) -> Pair:
        return _ranked_as(self.place, a / b, rng), _ranked_as(self.agreement, b, rng)


class GammaPooling(PartialPooling):
    """The place is the inverse scale, and the agreement is the shape."""

    text = "Gamma(shape, inverse_scale)"
    _family = GAMMAS

    def _whole_agreement(self, total: float) -> float:
        return self._information

    def _level(self, place: Array, agreement: Array) -> Array:
        return np.log(agreement) - np.log(place)

    def _likely_places(self, agreements: Array) -> Array:
        return agreements[:, None] * np.exp(-self._likely_levels(agreements)[:, ::-1])

    def _likely_agreements(self, places: Array, usual: Array) -> Array:
        """The shape and the inverse scale rise together, along a narrow ridge."""
        ridge = places[:, None] * np.exp(self._likely_levels(places * math.exp(self._pooled)))
        return np.column_stack([super()._likely_agreements(places, usual), ridge])

    def _strength(self, agreement: float, means: Array) -> Array:
        return agreement / means

    def draws_like(self, a: Array, b: Array, rng: np.random.Generator) -> Pair:
        shapes = _ranked_as(self.agreement, a, rng)
        return shapes * b / a, shapes


class MeanPooling(PartialPooling):
    """The place is the typical mean. The agreement is the variance of single values over that of the groups' means."""

    _family = MEANS
    _loosest = -14.0

    def _log_joint(self, events: Array, sizes: Array) -> LogJoint:
        means = np.divide(events, sizes, out=np.zeros(len(sizes)), where=sizes > 0)
        self._sums = [RowSum(lambda n, c: n * c / (n + c), sizes, means**power) for power in range(3)]
        widths = RowSum(lambda n, c: np.log1p(n / c), sizes, np.ones(len(sizes)))

        def joint(level: Array, agreement: Array) -> Array:
            weight, first, second = (each(agreement) for each in self._sums)
            return -0.5 * (widths(agreement) + second - 2 * level * first + level**2 * weight)

        return joint

    def _whole_agreement(self, total: float) -> float:
        return total

    def _level(self, place: Array, agreement: Array) -> Array:
        return self._scaled.standardised(place)

    def _likely_places(self, agreements: Array) -> Array:
        logs = np.log(agreements).clip(-40, self._closest)[:, None]
        weight, first = (each(logs) for each in self._sums[:2])
        return self._scaled.rescaled(first / weight + np.sort(np.append(LADDER, FAR)) / np.sqrt(weight))

    def _strength(self, agreement: float, means: Array) -> Array:
        return np.full(np.shape(means), agreement)

    def _points(self, levels: Array, masses: Array, agreement: float, share: float) -> Array:
        """One point is exact under a flat or a normal prior on the typical mean."""
        mean, doubt = pooled_moments(masses / masses.sum(), levels, np.zeros(1))
        return np.array([[share], [mean], [doubt], [agreement]])

    def draws_like(self, a: Array, b: Array, rng: np.random.Generator) -> Pair:
        return self._scaled.rescaled(a / b), _ranked_as(self.agreement, b, rng)


POOLINGS: dict[RateComponents, type[PartialPooling]] = {
    BETAS: BetaPooling,
    GAMMAS: GammaPooling,
    MEANS: MeanPooling,
    POSITIVE_MEANS: PositiveMeanPooling,
}


def _ranked_as(belief: Belief, coarse: Array, rng: np.random.Generator) -> Array:
    order = np.lexsort((rng.random(len(coarse)), np.log(coarse).round(9)))
    return np.sort(belief.draws(len(coarse), rng))[np.argsort(order)]
