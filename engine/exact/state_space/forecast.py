"""Runs the draws of a series forward, and replays how well it foresaw its own rows."""

from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from scipy.linalg import solve_triangular

from engine.exact.state_space.banded import GAP_VARIANCE
from engine.exact.state_space.choices import Weighed
from engine.exact.state_space.lattice import Indices
from engine.exact.state_space.posterior import StatePosterior, paired_normals
from engine.exact.state_space.regression import StructureRegression
from engine.exact.state_space.results import Incident
from engine.exact.state_space.scales import PLAIN, sampling_variance
from engine.exact.state_space.search import incident_columns
from engine.figures.marks import Values

_PASSING = (0.5, 1.5)  # a beta prior on the share of steps that are later undone
_TYPICAL_EPISODE = 7  # slots for which such a step holds, as the median of a log-logistic time
_LIFE = 2.0  # how long a slope or a level holds on average, as a multiple of how long they have held so far
_LARGEST_STEP = 0.5  # to come, on a log scale
_SHOCKS = 16  # slots that are drawn at a time
_BLOCK = 48
_LARGEST_COUNT = 1e15


class Paths(NamedTuple):
    """Draws by times, on the working scale."""

    level: Values
    fitted: Values  # with seasons, events and controls
    noise: Values  # for a typical row


def paths(
    posterior: StatePosterior, times: Values, regressors: Values, past: Sequence[Incident], rng: np.random.Generator
) -> Paths:
    model, ending, structure = posterior.model, posterior.ending, posterior.structures
    count, draws = len(model.seen), posterior.draws
    ahead: Indices = np.floor(times - model.lattice.times[-1] + 0.5).astype(np.intp).clip(1)
    columns = np.hstack(
        [model.columns_at(times, regressors), incident_columns(posterior.weighed.candidates, count - 1 + ahead)]
    )
    levels = model.start.middle + (columns * posterior.in_level) @ ending.coefficients.T
    others = (columns * ~posterior.in_level) @ ending.coefficients.T
    levels += _steps_to_come(posterior, past, ahead, rng)
    levels += _turns_to_come(posterior, ahead, rng)
    noises = paired_normals(rng, draws, len(ahead)).T
    noises *= np.sqrt(structure.white) * posterior.latest_sds

    def shocks(share: Values | float) -> Iterator[Values]:
        sds = np.sqrt(share) * posterior.latest_sds
        while True:
            yield from (paired_normals(rng, draws, _SHOCKS).T * sds) if sds.any() else [sds] * _SHOCKS

    cycle = model.slots.cycle
    level, slope, correlated = ending.level.copy(), ending.slope, ending.correlated
    season, mean_season = ending.season.T.copy(), np.zeros(draws)
    shares = (structure.level, structure.slope, structure.correlated, model.season_drift)
    edges = np.searchsorted(ahead, np.arange(1, ahead.max(initial=0) + 2)).tolist()
    slots = zip(enumerate(pairwise(edges), 1), *map(shocks, shares), strict=False)
    for (slot, (first, stop)), to_level, to_slope, to_noise, to_season in slots:
        slope = structure.damping * slope + to_slope
        correlated = structure.memory * correlated + to_noise
        level += slope + to_level
        levels[first:stop] += level
        noises[first:stop] += correlated
        if model.season_drift:
            season[-slot % cycle] += to_season
            mean_season += to_season / cycle
            levels[first:stop] += mean_season
            others[first:stop] += season[-slot % cycle] - mean_season
    others += levels
    return Paths(levels.T, others.T, noises.T)


def _steps_to_come(
    posterior: StatePosterior, past: Sequence[Incident], ahead: Indices, rng: np.random.Generator
) -> Values | float:
    """Times by draws. Steps like the lasting ones come again, either way, and the latest may yet be undone."""
    count, draws = len(posterior.level), posterior.draws
    steps = [incident for incident in past if incident.kind == "step" and not incident.known]
    lasting: list[Incident] = []
    for step in steps:
        if lasting and step.undoes(lasting[-1]):
            lasting.pop()
        else:
            lasting.append(step)
    if not lasting:
        return 0.0
    changes = np.zeros((len(ahead) + 1, draws))
    horizon = int(ahead.max(initial=1))
    coming = rng.poisson(draws * horizon * len(lasting) / (_LIFE * count))
    most = np.inf if posterior.model.scale == PLAIN else _LARGEST_STEP
    sizes = rng.choice([min(abs(step.size), most) for step in lasting], coming) * rng.standard_normal(coming)
    when = np.searchsorted(ahead, rng.integers(1, horizon + 1, coming))
    np.add.at(changes, (when, rng.integers(draws, size=coming)), sizes)

    undone = (len(steps) - len(lasting)) // 2
    passing = (undone + _PASSING[0]) / (undone + len(lasting) - 1 + sum(_PASSING))
    ages = count - 1 - posterior.model.lattice.slots[lasting[-1].row] + np.r_[0, ahead]
    survival = 1 - passing * ages / (ages + _TYPICAL_EPISODE)
    when = np.searchsorted(1 - survival[1:] / survival[0], rng.random(draws))
    changes[when, np.arange(draws)] -= lasting[-1].size
    return changes[:-1].cumsum(axis=0)


def _turns_to_come(posterior: StatePosterior, ahead: Indices, rng: np.random.Generator) -> Values:
    """Times by draws. A slope that has held so far may give way, on average to none."""
    when = rng.exponential(_LIFE * len(posterior.level), posterior.draws)
    changes = posterior.steady_slopes * rng.normal(-1, 1, posterior.draws)
    return np.asarray((ahead[:, None] - when).clip(0) * changes)


def observed(
    posterior: StatePosterior, ahead: Paths, expected: Values, sizes: Values, outliers: Values, rng: np.random.Generator
) -> Values:
    """Rows around the `expected` levels. Outliers like the past's come as often as they did."""
    model = posterior.model
    kind, scale = model.lattice.kind, model.scale
    wild = np.zeros(expected.shape, order="F")
    struck = rng.integers(wild.size, size=rng.poisson(wild.size * len(outliers) / (model.freedom + 1)))
    wild.flat[struck] = rng.choice(outliers, len(struck))
    safe_sizes = np.where(sizes > 0, sizes, 1)
    if kind == "measurement":
        return scale.back(ahead.fitted + ahead.noise * np.sqrt(model.relative_noise(1 / safe_sizes)) + wild)

    # The Poisson or binomial draw brings its own noise, so only the excess is added to its mean.
    levels = expected.clip(1e-12, 1 - 1e-12 if kind == "rate" else None)
    sampling = sampling_variance(kind, scale, np.median(levels[:200], axis=0), safe_sizes)
    typical = (posterior.structures.noise * posterior.latest_sds**2)[:, None]
    excess = (typical * model.relative_noise(sampling) - sampling).clip(0)
    if model.lattice.is_sparse:
        excess = np.log1p(excess)
    bias = 0 if scale == PLAIN else excess / 2 * (1 - 2 * levels if kind == "rate" else 1)
    means = scale.back(scale.forward(levels) + ahead.noise * np.sqrt(excess / typical) - bias + wild)
    if kind == "rate":
        return rng.binomial(np.round(sizes).astype(np.int64), means).astype(float)
    return rng.poisson((means * sizes).clip(0, _LARGEST_COUNT)).astype(float)


def one_step(weighed: Weighed) -> tuple[Values, Values]:
    """The mean and sd of each slot given those before it, under the best account. An incident is never foreseen."""
    model, found = weighed.model, weighed.found
    count = len(model.seen)
    fit = StructureRegression.of(model, weighed.structure, incident_columns(found, np.arange(count)))
    inside = weighed.included(weighed.choice & {0}) + list(range(model.columns.shape[1], fit.columns.shape[1]))
    columns = fit.columns[:, inside]
    products, scores = np.eye(len(inside)), np.zeros(len(inside))
    errors, variances = np.empty(count), np.empty(count)
    for first in range(0, count, _BLOCK):
        rows = slice(first, first + _BLOCK)
        block, values = columns[rows], fit.values[rows]
        root = np.linalg.cholesky(products)
        known = solve_triangular(root, np.column_stack([block.T, scores]), lower=True, check_finite=False)
        stacked = np.vstack([known[:, :-1], np.eye(len(block))])
        factor = np.transpose(np.linalg.qr(stacked, mode="r"))  # a Cholesky factor, without squaring a flat prior
        surprises = values - known[:, -1] @ known[:, :-1]
        errors[rows] = factor.diagonal() * solve_triangular(factor, surprises, lower=True, check_finite=False)
        variances[rows] = factor.diagonal() ** 2
        products += block.T @ block
        scores += values @ block
    pivots = fit.filter.factor[0]
    variances = variances * pivots**2 - GAP_VARIANCE * ~model.seen
    for candidate in found:
        variances[candidate.slot] -= candidate.sd**2
    return model.start.middle + model.values - errors * pivots, np.sqrt(variances.clip(1e-12) * fit.variance)
