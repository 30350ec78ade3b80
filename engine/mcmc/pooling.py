"""Tunes the coordinates of hierarchies, by measuring what the rest of the model says of their members."""

import numpy as np

from engine.mcmc.chain import Chain
from engine.model.arithmetic import Array
from engine.model.coordinates import Pooling
from engine.model.graph import Node, evaluate
from engine.model.posterior import TargetDensity
from engine.model.whitening import refit, with_members

_NUDGE = 1e-4
_CURVED = 12  # points at which the joint effects' curvature is measured
_RIDGE = 0.01  # the least curvature of an effect with a fixed prior, relative to its variance


def retune(
    posterior: TargetDensity, chain: Chain, typical: Array, positions: Array, generator: np.random.Generator
) -> Array:
    """Fit the poolings to the `typical` positions. Gives `positions` anew, at the same values of the unknowns."""
    both = np.concatenate([typical, positions.reshape(-1, positions.shape[-1])])
    poolings = [(block, block.pooling) for block in reversed(posterior.blocks) if block.pooling]
    given = posterior.values(both) if poolings else {}
    for block, pooling in poolings:
        free, scale = np.broadcast_arrays(*evaluate([pooling.free, pooling.scale], given))
        count = len(typical)
        slopes, curvatures = _measure(chain, pooling, posterior.places[block], both[:count], generator)
        _fit(pooling, free[:count], slopes / scale[:count], curvatures / scale[:count] ** 2)
        both[:, posterior.places[block]] = pooling.score(free, given)
    return both[len(typical) :].reshape(positions.shape)


def rewhiten(posterior: TargetDensity, typical: Array, positions: Array) -> Array:
    """Fit the walks and curves to the `typical` positions. Gives `positions` anew, at the same members."""
    if not (whitenings := posterior.model.whitenings):
        return positions
    given = posterior.values(np.concatenate([typical, positions.reshape(-1, positions.shape[-1])]))
    given = refit(whitenings, with_members(whitenings, given), slice(len(typical)))
    return posterior.positions(given)[len(typical) :].reshape(positions.shape)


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


def fit_effects(
    posterior: TargetDensity, chain: Chain, typical: dict[Node, Array], generator: np.random.Generator
) -> None:
    """Fit the quadratic of the joint effects to `typical` values of the unknowns."""
    effects, places = posterior.effects, posterior.effect_places
    assert effects
    effects.set_aside()
    effects.origin.data[:] = 0.0
    points = posterior.positions(typical)
    effects.origin.data[:] = np.where(effects.varying, 0.0, points[:, places].mean(axis=0))
    points[:, places] -= effects.origin.data
    scales = np.maximum(points[:, places].std(axis=0), 1e-100)
    slopes = _finite(chain.evaluate(points)[1][:, places] * scales)
    some = np.linspace(0, len(points) - 1, _CURVED).astype(int)
    diagonal, border = np.split(_curvatures(chain, posterior, points[some], slopes[some], scales, generator), [1])
    diagonal, border = _positive_definite(diagonal[0], border, _RIDGE * np.where(effects.varying, 1e-5, 1.0))
    middle, lone = points[:, places].mean(axis=0) / scales, effects.size - effects.border
    first = diagonal[:lone] * middle[:lone] + middle[lone:] @ border[:, :lone]
    pull = slopes.mean(axis=0) + np.append(first, border @ middle)
    effects.approximate(diagonal / scales**2, border / scales / scales[lone:, None], pull / scales)


def _curvatures(
    chain: Chain, posterior: TargetDensity, points: Array, slopes: Array, scales: Array, generator: np.random.Generator
) -> Array:
    """The mean Hessian of minus the rest, in units of `scales`: its diagonal outside the border, then the border."""
    effects, places = posterior.effects, posterior.effect_places
    assert effects
    lone = effects.size - effects.border
    probes, rows = np.eye(1 + effects.border, effects.size, lone - 1), np.zeros((1 + effects.border, effects.size))
    for point, slope in zip(points, slopes, strict=True):
        probes[0, :lone] = generator.choice([-1.0, 1.0], lone)
        nudged = np.tile(point, (len(probes), 1))
        nudged[:, places] += _NUDGE * probes * scales
        changes = _finite(slope - chain.evaluate(nudged)[1][:, places] * scales) / _NUDGE
        changes[0] *= probes[0]
        rows += changes / len(points)
    return rows


def _positive_definite(diagonal: Array, border: Array, ridge: Array) -> tuple[Array, Array]:
    """The arrow with its downward curves flattened."""
    lone = len(diagonal) - len(border)
    coupling, corner = border[:, :lone], 0.5 * (border[:, lone:] + border[:, lone:].T)
    least = (coupling**2 / np.maximum(abs(corner.diagonal()), ridge[lone:])[:, None]).max(axis=0)
    own = np.maximum(diagonal[:lone], least) + ridge[:lone]
    explained = coupling / own @ coupling.T
    strengths, axes = np.linalg.eigh(corner - explained)
    corner = explained + axes * np.maximum(strengths, 0.0) @ axes.T
    corner += np.diag(ridge[lone:] + 1e-11 * corner.diagonal().max())
    return np.append(own, corner.diagonal()), np.hstack([coupling, corner])


def _finite(values: Array) -> Array:
    return np.where(abs(values) < 1e100, values, 0.0)
