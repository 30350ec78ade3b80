"""The posterior of quantities whose estimates have correlated errors, under a prior on each."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy import special

from engine.beliefs.arrays import Array, Interval, subdivide
from engine.beliefs.belief import Belief
from engine.beliefs.families import StudentT, truncate
from engine.beliefs.multivariate import MultivariateT
from engine.exact.likelihoods import Likelihood
from engine.exact.update import update

_PASSES = 5
_LEVELS = np.array([1e-4, 0.025, 0.5, 0.975, 1 - 1e-4])


@dataclass(frozen=True)
class _EstimateLikelihood(Likelihood):
    shape: StudentT
    ends: Interval

    @property
    def support(self) -> Interval:
        return self.ends

    @property
    def empty(self) -> bool:
        return False

    def normalised(self) -> Belief:
        return truncate(self.shape, *self.ends)

    def _log(self, x: Array) -> Array:
        return self.shape.log_density(x)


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
    joint = seen
    cavities = {place: seen.margin(place) for place in stated}
    for _ in range(_PASSES if len(stated) > 1 else len(stated)):
        for place, prior in stated.items():
            variance = joint.scatter[place, place]
            precision = max(1 / variance - precisions[place], 1 / seen.scatter[place, place])
            shift = ((joint.levels[place] - seen.levels[place]) / variance - pulls[place]) / precision
            cavities[place] = StudentT(seen.freedom, float(seen.levels[place] + shift), precision**-0.5)
            middle, scale = _tilted(prior, cavities[place], support)
            precisions[place] = max(scale**-2 - precision, 0)
            pulls[place] = (middle - seen.levels[place]) * (precision + precisions[place]) - shift * precision
        scatter = np.linalg.solve(np.eye(count) + seen.scatter * precisions, seen.scatter)
        joint = MultivariateT(seen.levels + scatter @ pulls, (scatter + scatter.T) / 2, seen.freedom)
    beliefs = [
        update(stated[place], _EstimateLikelihood(cavities[place], support)).posterior
        if place in stated
        else truncate(joint.margin(place), *support)
        for place in range(count)
    ]
    return joint, beliefs


def _tilted(prior: Belief, cavity: StudentT, support: Interval) -> tuple[float, float]:
    """The median of prior × cavity, and the scale of the t that has its 95% interval."""
    freedom, centre, scale = cavity.arguments
    marks = np.append(centre + scale * np.sinh(np.linspace(-6, 6, 49)), prior.landmarks if prior.proper else [])
    x = np.unique(np.clip(marks, max(support[0], prior.support[0]), min(support[1], prior.support[1])))
    x = subdivide(x, 3)
    for _ in range(2):
        middles = (x[1:] + x[:-1]) / 2
        logs = prior.log_density(middles) + cavity.log_density(middles)
        below = np.append(0, np.cumsum(np.exp(logs - logs.max()) * np.diff(x)))
        first, low, middle, high, last = np.interp(_LEVELS * below[-1], below, x)
        x = np.unique(np.concatenate([x, np.linspace(first, last, 100), np.linspace(low, high, 100)]))
    return float(middle), float(high - low) / 2 / float(special.stdtrit(freedom, 0.975))
