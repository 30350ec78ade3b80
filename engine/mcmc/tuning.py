"""What a window of warm-up draws teaches: the form of each hierarchy, the metric, and how nearly normal it all is."""

from collections.abc import Generator
from typing import NamedTuple

import numpy as np

from engine.mcmc.ensemble import Ensemble
from engine.mcmc.metric import InverseMetric, enough_draws, fit_metric
from engine.mcmc.pooling import fit_effects, retune
from engine.model.arithmetic import Array

_TYPICAL = 32  # draws to which hierarchies are fitted
_STALE = 3.0  # how far an old scale may be from a new one before it is brought closer


class Tuning(NamedTuple):
    ensemble: Ensemble
    draws: Array  # by (chain, draw, coordinate), in the coordinates as now tuned
    metric: InverseMetric
    centre: Array
    misfit: float  # the share of the gradients' variance that the normal with this centre and metric leaves

    @property
    def effort(self) -> float:
        """In rough proportion to the work of an independent draw, as measured on multilevel models."""
        step = self.ensemble.posterior.gradient_tape.cost + 0.5 * self.metric.directions.size
        return step * (self.misfit + 0.01) * (1 + 3 * self.misfit) if self.misfit >= 0 else np.inf


def tune(
    ensemble: Ensemble, draws: Array, old: InverseMetric, singles: Array, generator: np.random.Generator, *, slow: bool
) -> Generator[None, None, Tuning]:
    posterior, chain = ensemble.posterior, ensemble.chains[0]
    every = max(1, draws[..., 0].size // _TYPICAL)
    if any(block.pooling for block in posterior.blocks):
        draws = retune(posterior, chain, np.concatenate(draws)[::every], draws, generator)
    if posterior.effects:
        given = posterior.values(draws)
        fit_effects(posterior, chain, {node: np.concatenate(each)[::every] for node, each in given.items()}, generator)
        draws = posterior.positions(given)
    gradients = (yield from ensemble.evaluate(draws.reshape(-1, draws.shape[-1])))[1].reshape(*draws.shape[:2], -1)
    smooth = draws[..., : posterior.layout.dimension]
    metric = _refitted(old, smooth, gradients, singles, generator, slow)
    return Tuning(ensemble, draws, metric, *metric.nearest_normal(np.concatenate(smooth), np.concatenate(gradients)))


def _refitted(
    old: InverseMetric, draws: Array, gradients: Array, singles: Array, generator: np.random.Generator, slow: bool
) -> InverseMetric:
    """A few faint draws from the old metric keep the new one sound in directions that the chains left out."""
    dimension = draws.shape[-1]
    new = [(part - part.mean(axis=1, keepdims=True)).reshape(-1, dimension) for part in (draws, gradients)]
    scales = np.sqrt(new[0].std(axis=0) / new[1].std(axis=0))
    scales = np.where((scales > 0) & (scales < np.inf), old.scales.clip(scales / _STALE, scales * _STALE), old.scales)
    count = enough_draws(dimension)
    past = old._replace(scales=scales).simulate(generator, count)
    stacked = [np.vstack([np.sqrt(0.5 / count) * faint, present]) for faint, present in zip(past, new, strict=True)]
    if not all((abs(part) < 1e150).all() for part in stacked):
        return old
    metric = fit_metric(stacked[0], stacked[1], singles, slow=slow)
    return metric if np.isfinite(metric.directions).all() and (metric.stretches > -1).all() else old
