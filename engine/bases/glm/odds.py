"""The odds that some coefficients are not all 0, from their draws."""

import math
from collections.abc import Sequence

import numpy as np
from scipy import special

from engine.bases.glm.design import Design
from engine.bases.glm.predictors import Factor
from engine.decisions.evidence import log_odds_of_estimates
from engine.figures.marks import Values

_TYPICAL_EFFECT = 0.25  # sds of the outcome, or units of the link, for one sd of a predictor
_FEWEST_FREEDOM = 3
_AMPLE_FREEDOM = 10_000


def normal_score(draws: Values, freedom: float = _AMPLE_FREEDOM, dimensions: float | None = None) -> float:
    """Of Wald's test that all of some quantities are 0, from their draws as (quantity, draw)."""
    scores = draws / np.maximum(draws.std(axis=1, keepdims=True), 1e-300)
    means = scores.mean(axis=1)
    statistic = means @ np.linalg.solve(np.atleast_2d(np.cov(scores)) + 1e-9 * np.eye(len(means)), means)
    dimensions = dimensions or len(means)
    p_value = special.fdtrc(dimensions, freedom, statistic / dimensions * freedom / (freedom - 2))
    return float(-special.ndtri(max(p_value, 1e-300) / 2))


def log_odds_of_score(score: float, errors: Sequence[float], spread: float = 1.0) -> float:
    """`errors` are those of the slopes, each for one sd of its predictor, and `spread` is that of the outcome."""
    scale = _TYPICAL_EFFECT * spread / (float(np.median(errors)) or math.inf)
    return float(log_odds_of_estimates(np.array([score]), np.ones(1), scale)[0])


def freedom_of(design: Design, factor: Factor) -> float:
    """An effect that varies by group, or lies wholly between groups, is known from only so many."""
    counts = [_AMPLE_FREEDOM if design.family.quasi.fixed else int(design.kept.sum()) - len(design.slopes) - 1]
    for groups in design.groups:
        if factor in groups.varying or groups.share_within(factor) < 1e-9:
            counts.append(len(groups.labels.names) - 1)
    return max(min(counts), _FEWEST_FREEDOM)
