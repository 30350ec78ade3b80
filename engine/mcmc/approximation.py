"""A normal so close to the posterior that its draws can be proposed outright, as when rows far outnumber unknowns."""

from collections.abc import Generator

import numpy as np

from engine.mcmc.ensemble import Ensemble
from engine.mcmc.metric import NormalApproximation, fit_metric
from engine.model.arithmetic import Array

_COSTLY = 5000  # a gradient's cost below which NUTS, with its better draws, is quick enough
_MOST_DIMENSIONS = 200
_MISFIT = 0.03  # the share of the gradients' variance left unexplained, beyond which there is no hope
_UNEVEN = 0.35  # the sd of the log weights at which a fifth of the proposals would be refused
_TRIALS = 64


def close_normal(
    ensemble: Ensemble, normal: NormalApproximation, generator: np.random.Generator
) -> Generator[None, None, NormalApproximation | None]:
    """Improves `normal` from the gradients at its own draws, and then tries it on fresh ones."""
    posterior = ensemble.posterior
    dimension = posterior.layout.dimension
    if posterior.updates or posterior.gradient_tape.cost < _COSTLY or not 0 < dimension <= _MOST_DIMENSIONS:
        return None
    noise = generator.standard_normal((dimension + 10, dimension))
    moves = normal.metric.moves(np.vstack([noise, -noise]))  # in opposite pairs, skew cannot pass for correlation
    gradients = (yield from ensemble.evaluate(normal.centre + moves))[1]
    if not np.isfinite(gradients).all():
        return None
    metric = fit_metric(moves, gradients - gradients.mean(axis=0), np.arange(dimension), exact=True)
    centre, misfit = metric.nearest_normal(normal.centre + moves, gradients)
    if not misfit < _MISFIT:
        return None
    noise = generator.standard_normal((_TRIALS, dimension))
    densities = (yield from ensemble.evaluate(centre + metric.moves(noise)))[0]
    log_weights: Array = densities + 0.5 * (noise**2).sum(axis=1)
    return NormalApproximation(centre, metric) if log_weights.std() < _UNEVEN else None
