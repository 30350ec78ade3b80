"""One result that lies far from all the rest, which would widen every range."""

import numpy as np
from scipy import special

from engine.exact.studies.likelihoods import Likelihoods, NormalLikelihoods

_FEWEST = 4
_BY_CHANCE = 0.005  # how often one of the studies may be named when none is out of line


def outlier(studies: Likelihoods) -> int | None:
    """By the studentised deleted residual (Viechtbauer and Cheung, 2010), with a t tail and Bonferroni's correction."""
    count = len(studies)
    if count < _FEWEST:
        return None
    gaps = np.abs(studies.estimates - np.median(studies.estimates))
    furthest = int(np.argmax(gaps / np.hypot(studies.errors, np.median(gaps))))
    rest = NormalLikelihoods(studies.estimates, studies.errors).without(furthest)
    (middle,), (error,) = rest.weighted_mean(np.array([rest.estimated_spread]))
    scatter = np.linalg.norm([studies.errors[furthest], rest.estimated_spread, error])
    tail = 2 * special.stdtr(count - 2, -abs(studies.estimates[furthest] - middle) / scatter)
    return furthest if tail * count < _BY_CHANCE else None
