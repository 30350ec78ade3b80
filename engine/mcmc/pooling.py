"""Tunes how far each member of a hierarchy is centred, by measuring what the rest of the model says of it."""

import numpy as np

from engine.mcmc.chain import Chain
from engine.model.arithmetic import Array
from engine.model.coordinates import Pooling
from engine.model.graph import evaluate
from engine.model.posterior import TargetDensity

_NUDGE = 1e-4


def retune(
    posterior: TargetDensity, chain: Chain, typical: Array, positions: Array, generator: np.random.Generator
) -> Array:
    """Fit the poolings to the `typical` positions. Gives `positions` anew, at the same values of the unknowns."""
    both = np.concatenate([typical, positions.reshape(-1, positions.shape[-1])])
    for block in reversed(posterior.blocks):
        if not (pooling := block.pooling):
            continue
        given = posterior.values(both)
        free, scale = np.broadcast_arrays(*evaluate([pooling.free, pooling.scale], given))
        count = len(typical)
        slopes, curvatures = _measure(chain, pooling, posterior.places[block], both[:count], generator)
        _fit(pooling, free[:count], slopes / scale[:count], curvatures / scale[:count] ** 2)
        both[:, posterior.places[block]] = pooling.score(free, given)
    return both[len(typical) :].reshape(positions.shape)


def _measure(
    chain: Chain, pooling: Pooling, place: slice, points: Array, generator: np.random.Generator
) -> tuple[Array, Array]:
    """All members are nudged at once. Random signs make the effects of one on another cancel over the points."""
    nudges = np.where(generator.random(points[:, place].shape) < 0.5, _NUDGE, -_NUDGE)
    pairs = np.stack([points, points])
    pairs[1, :, place] += nudges
    pooling.prior_weight.data[0] = 0.0
    before, after = chain.evaluate(pairs)[1][..., place]
    pooling.prior_weight.data[0] = 1.0
    return before, (before - after) / nudges


def _fit(pooling: Pooling, free: Array, slopes: Array, curvatures: Array) -> None:
    anchor, slope, curvature = free.mean(axis=0), slopes.mean(axis=0), curvatures.mean(axis=0)
    usable = np.isfinite(anchor + slope + curvature) & (curvature > 0)
    for setting, values in ((pooling.anchor, anchor), (pooling.slope, slope), (pooling.curvature, curvature)):
        setting.data[:] = np.where(usable, values, 0.0)
