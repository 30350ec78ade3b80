"""The posterior of quantities whose estimates have correlated errors, under a prior on each."""

import math
from collections.abc import Sequence

import numpy as np
from scipy import special

from engine.beliefs.arrays import Array, Interval, subdivide
from engine.beliefs.belief import Belief, Moments
from engine.beliefs.families import StudentT, truncate
from engine.beliefs.multivariate import MultivariateT
from engine.beliefs.scored import SCORES, Scored, ScoreTable
from engine.errors import InputError

_MOST_PASSES = 8
_SETTLED = 0.005  # of a level's error: a pass that moves none by more than this is the last
_LEVELS = np.array([1e-5, 0.025, 0.975, 1 - 1e-5])


class _Tilted(Scored):
    """Prior × a t likelihood, summed over cells that are fine wherever either of them or their product is."""

    def __init__(self, prior: Belief, likelihood: StudentT, support: Interval) -> None:
        _, centre, scale = likelihood.arguments
        self._support = max(support[0], prior.support[0]), min(support[1], prior.support[1])
        if prior.discrete or not self._support[0] < self._support[1]:
            raise InputError(
                "This prior does not suit the quantity. Give a range that you find likely.", field="priors"
            )
        marks = np.append(centre + scale * np.sinh(np.linspace(-6, 6, 49)), prior.landmarks if prior.proper else [])
        self._edges = subdivide(np.unique(np.clip(marks, *self._support)), 3)
        self._weigh(prior, likelihood)
        first, low, high, last = self.rough_quantiles(_LEVELS)
        finer = [self._edges, np.linspace(first, last, 150), np.linspace(low, high, 150)]
        self._edges = np.unique(np.concatenate(finer))
        self._weigh(prior, likelihood)

    def _weigh(self, prior: Belief, likelihood: StudentT) -> None:
        self._middles = (self._edges[1:] + self._edges[:-1]) / 2
        logs = prior.log_density(self._middles) + likelihood.log_density(self._middles)
        logs = np.where(logs < np.inf, logs, -np.inf)  # a pole that rounding has reached
        masses = np.exp(logs - logs.max()) * np.diff(self._edges)
        self._masses = masses / masses.sum()
        self._below = np.minimum(np.append(0, np.cumsum(self._masses)), 1)

    def rough_quantiles(self, levels: Array) -> Array:
        return np.interp(levels, self._below, self._edges)

    @property
    def support(self) -> Interval:
        return self._support

    def _moments(self) -> Moments:
        mean = float(self._masses @ self._middles)
        return mean, math.sqrt(self._masses @ (self._middles - mean) ** 2)

    def _tabulate(self) -> ScoreTable:
        scores = np.clip(special.ndtri(self._below), -40, 40)
        hints = np.interp(SCORES, scores, self._edges)
        return ScoreTable(lambda x: np.interp(x, self._edges, scores), self._support, hints)


def with_priors(
    seen: MultivariateT, priors: Sequence[Belief | None], support: Interval
) -> tuple[MultivariateT, Sequence[Belief]]:
    """The joint posterior, and the belief about each level. A prior of None is flat, and all flat is exact.

    Otherwise each prior is stood in for by the normal one that has the same effect on its level's median and 95%
    interval, given the others (expectation propagation; Minka, 2001). A level's own belief uses its real prior.
    """
    count = len(priors)
    stated = {place: prior for place, prior in enumerate(priors) if prior is not None}
    precisions, pulls = np.zeros((2, count))
    reach = special.stdtrit(seen.freedom, 0.975)
    joint = seen
    tilted: dict[int, _Tilted] = {}
    for _ in range(_MOST_PASSES if len(stated) > 1 else len(stated)):
        for place, prior in stated.items():
            variance = joint.scatter[place, place]
            precision = max(1 / variance - precisions[place], 1 / seen.scatter[place, place])
            shift = ((joint.levels[place] - seen.levels[place]) / variance - pulls[place]) / precision
            cavity = StudentT(seen.freedom, float(seen.levels[place] + shift), precision**-0.5)
            tilted[place] = _Tilted(prior, cavity, support)
            low, middle, high = tilted[place].rough_quantiles(np.array([0.025, 0.5, 0.975]))
            precisions[place] = max((2 * reach / (high - low)) ** 2 - precision, 0)
            pulls[place] = (middle - seen.levels[place]) * (precision + precisions[place]) - shift * precision
        before = joint
        scatter = np.linalg.solve(np.eye(count) + seen.scatter * precisions, seen.scatter)
        joint = MultivariateT(seen.levels + scatter @ pulls, (scatter + scatter.T) / 2, seen.freedom)
        if _settled(before, joint):
            break
    return joint, [tilted.get(place) or truncate(joint.margin(place), *support) for place in range(count)]


def _settled(before: MultivariateT, after: MultivariateT) -> bool:
    errors = np.sqrt(np.diag(after.scatter))
    moves = np.abs(after.levels - before.levels) + np.abs(np.sqrt(np.diag(before.scatter)) - errors)
    return bool((moves < _SETTLED * errors).all())
