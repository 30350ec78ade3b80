"""Prior-data conflict in a sampled model, which has only its draws and its likelihood to go on."""

from collections.abc import Mapping, Sequence

import numpy as np
from scipy import special

from engine.beliefs.arrays import Array
from engine.beliefs.belief import Belief
from engine.checks import conflict
from engine.mcmc.snapshot import Snapshot
from engine.model.distributions import Single
from engine.model.lines import Unknown
from engine.model.model import Model

_MOST_VALUES = 1_000_000  # draws, over all the quantities that share a prior
_FIRM = 0.7  # of the prior's width, that the posterior keeps
_MOST_SCANNED = 4  # quantities that share a prior
_SLICES = 5
_GROUP_DRAWS = 200
_STRIDES = 2.0 ** np.arange(-1, 24)  # in widths of the prior
_BUDGET = 3e7  # rows times points, in the scans of one quantity


def from_draws(prior: Belief, model: Model, run: Snapshot, names: Sequence[str]) -> conflict.Surprise:
    """`names` are the sampler's for the quantities that have this prior."""
    if not prior.proper:
        return conflict.Surprise()
    every = 1 + run.divergent.size * len(names) // _MOST_VALUES
    quantiles = np.quantile([run.draws(name)[:, ::every].ravel() for name in names], conflict.LEVELS, axis=1)
    found = [conflict.from_posterior(prior, quantiles)]
    width = float(np.ptp(prior.quantile(conflict.LEVELS)))
    firm = [name for name, own in zip(names, np.ptp(quantiles, axis=0), strict=True) if own > _FIRM * width]
    if len(firm) <= _MOST_SCANNED and model.rows_used * _SLICES * 2 * len(_STRIDES) <= _BUDGET:
        found += [_scanned(prior, width, model, run.subset(_SLICES), name) for name in firm]
        found += [_shared_by_groups(prior, model, run, name, groups) for name in firm for groups in _hierarchies(model)]
    return conflict.worst(found)._replace(tests=len(names))


def _hierarchies(model: Model) -> list[Unknown]:
    """The families of effects that are normal about 0."""
    return [
        each
        for each in model.latents
        if len(each.members) > 2 and isinstance(own := each.distribution, Single)
        if own.name == "Normal" and own.inputs[0].equals(0)
    ]


def _shared_by_groups(prior: Belief, model: Model, run: Snapshot, name: str, groups: Unknown) -> conflict.Surprise:
    """Effects of groups can together take up what a firm prior denies a level, which leaves the likelihood as it was.

    The data then say that the level is higher by their mean, as surely as their scatter allows.
    """
    draws = run.subset(_GROUP_DRAWS)
    effects = np.array([draws[member] for member in groups.members])
    means = effects.mean(axis=0)
    moved = {member: draws[member] - means for member in groups.members} | {name: draws[name] + means}
    before, after = (model.log_likelihood({k: v[:_SLICES] for k, v in each.items()}) for each in (draws, draws | moved))
    if name in groups.members or not np.allclose(before, after, rtol=1e-8, atol=1e-6):
        return conflict.Surprise()
    widening = special.stdtrit(len(effects) - 1, conflict.THRESHOLD / 2) / special.ndtri(conflict.THRESHOLD / 2)
    error = widening * np.sqrt(effects.var(axis=0, ddof=1).mean() / len(effects))
    return conflict.from_estimate(prior, float(moved[name].mean()), float(error))


@np.errstate(all="ignore")
def _scanned(prior: Belief, width: float, model: Model, draws: Mapping[str, Array], name: str) -> conflict.Surprise:
    """A very firm prior hardly moves, and the noise grows to make up for it. So this follows the likelihood outwards.

    The other unknowns stay at a few draws. The statistic is the root of twice the log likelihood that the prior costs,
    which for normal priors and data is their distance in prior predictive sds.
    """
    middle = float(np.median(draws[name]))
    low, high = prior.support
    towards_bounds = [end + (middle - end) / _STRIDES[2:] for end in (low, high)]
    points = np.concatenate([[middle], middle - width * _STRIDES, middle + width * _STRIDES, *towards_bounds])
    points = points[(low < points) & (points < high)]
    held = {other: np.broadcast_to(values[:, None], (len(values), len(points))) for other, values in draws.items()}
    logs = model.log_likelihood(held | {name: np.broadcast_to(points, held[name].shape)})
    costs = logs.max(axis=1) - (logs - conflict.normal_scores(prior, points) ** 2 / 2).max(axis=1)
    typical = int(np.argsort(costs)[len(costs) // 2])
    best = float(points[logs[typical].argmax()])
    distance = np.sqrt(2 * np.nan_to_num(costs[typical])) * np.sign(best - prior.median)
    return conflict.from_share_below(prior, best, float(special.ndtr(distance)))
