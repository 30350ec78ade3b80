"""The evidence P(data given model) by bridge sampling (Meng and Wong, 1996; Gronau and others, 2017).

The first half of each chain shapes a proposal whose total is known. The second half and draws from the proposal then
give the ratio of the two totals.
"""

import math
from typing import NamedTuple

import numpy as np
from scipy.special import expit, logsumexp

from engine.checks.work import Steps, between, runs
from engine.mcmc.diagnostics import Diagnostics, diagnose
from engine.mcmc.snapshot import Snapshot
from engine.mcmc.space import FreeSpace
from engine.model.arithmetic import Array
from engine.model.distributions import LARGEST_SHAPE
from engine.model.graph import evaluate
from engine.model.model import Model

_BINS = 64
_MOST_CORRELATED = 500  # dimensions, beyond which the proposal takes them as independent


class Evidence(NamedTuple):
    """`error` is the Monte Carlo standard error of `log`."""

    log: float
    error: float


class _NormalProposal:
    def __init__(self, points: Array) -> None:
        count, dimension = points.shape
        self._mean, self._sd = points.mean(axis=0), points.std(axis=0)
        self._root = None
        if 1 < dimension <= _MOST_CORRELATED:
            # Correlations are shrunk by their share of noise (Schäfer and Strimmer, 2005), unless draws are plenty.
            among, apart = np.corrcoef(points.T), ~np.eye(dimension, dtype=bool)
            noise = ((1 - among[apart] ** 2) ** 2).sum() / count / (among[apart] ** 2).sum()
            among[apart] *= 1 - (1e-13 if count > 50 * dimension else np.clip(noise, 1e-9, 1))
            self._root = np.linalg.cholesky(among)
            self._inverse_root = np.linalg.inv(self._root)

    def draw(self, count: int, generator: np.random.Generator) -> Array:
        z = generator.standard_normal((count, len(self._mean)))
        return self._mean + self._sd * (z if self._root is None else z @ self._root.T)

    def log_density(self, points: Array) -> Array:
        z, log_volume = (points - self._mean) / self._sd, np.log(self._sd * math.sqrt(math.tau)).sum()
        if self._root is not None:
            z = z @ self._inverse_root.T
            log_volume += np.log(self._root.diagonal()).sum()
        return -(z**2).sum(axis=1) / 2 - log_volume


class _HistogramProposal:
    """For a whole number or a threshold, whose belief may have any shape."""

    def __init__(self, values: Array, whole: bool) -> None:
        edges = np.quantile(values, np.linspace(0, 1, _BINS + 1), method="nearest")
        self._whole, self._edges = whole, np.unique([edges, edges + whole])
        counts = np.histogram(values, self._edges)[0] + 0.5
        self._shares = counts / counts.sum()

    def draw(self, count: int, generator: np.random.Generator) -> Array:
        bins = generator.choice(len(self._shares), count, p=self._shares)
        values = generator.uniform(self._edges[bins], self._edges[bins + 1])
        return np.floor(values) if self._whole else values

    def log_density(self, values: Array) -> Array:
        heights = np.pad(np.log(self._shares / np.diff(self._edges)), 1, constant_values=-np.inf)
        return heights[np.searchsorted(self._edges, values, side="right")]


class _JointProposal:
    def __init__(self, space: FreeSpace, points: Array) -> None:
        self._smooth = _NormalProposal(points[:, : space.dimension])
        self._others = {
            at: _HistogramProposal(points[:, at], space.whole[at]) for at in range(space.dimension, points.shape[1])
        }
        self._dimension = space.dimension

    def draw(self, count: int, generator: np.random.Generator) -> Array:
        others = [part.draw(count, generator) for part in self._others.values()]
        return np.column_stack([self._smooth.draw(count, generator), *others])

    def log_density(self, points: Array) -> Array:
        others = (part.log_density(points[:, at]) for at, part in self._others.items())
        return sum(others, self._smooth.log_density(points[:, : self._dimension]))


def evidence(model: Model, run: Snapshot) -> Steps[Evidence | None]:
    """The priors must be proper. None if the draws are too poor a picture of the posterior to give one."""
    generator, size = np.random.default_rng(run.settings.seed), len(run.names)
    most = np.clip(min(4e7 / max(model.rows_used, 1), 4e6 / size), 4000, 32_000)
    kept = run.values[..., :: math.ceil(run.divergent.size / most)]
    space = FreeSpace(model, dict(zip(run.names, kept.reshape(size, -1), strict=True)))
    yield 0.05
    by_chain, half = space.points.reshape(*kept.shape[1:], -1), kept.shape[-1] // 2
    shaping, posterior = (part.reshape(-1, part.shape[-1]) for part in (by_chain[:, :half], by_chain[:, half:]))
    if not (np.isfinite(space.points).all() and np.ptp(shaping[:, ~space.whole], axis=0).all()):
        return None
    proposal, cost = _JointProposal(space, shaping), model.rows_used + 10 * size
    proposed = proposal.draw(len(space.points), generator)
    at_posterior = yield from between(0.05, 0.35, _log_ratios(space, proposal, posterior, cost))
    at_proposed = yield from between(0.35, 0.95, _log_ratios(space, proposal, proposed, cost))
    found = bridge(at_posterior.reshape(len(by_chain), -1), at_proposed)
    allowed = yield from between(0.95, 1, _allowed_share(model, generator))
    error = math.hypot(found.error, allowed.error)
    return Evidence(found.log - allowed.log, error) if error < 0.5 else None


def _log_ratios(space: FreeSpace, proposal: _JointProposal, points: Array, cost: float) -> Steps[Array]:
    ratios = np.empty(len(points))
    for some in runs(len(points), cost):
        ratios[some] = space.log_density(points[some]) - proposal.log_density(points[some])
        yield some.stop / len(points)
    return np.where(np.isnan(ratios), -np.inf, ratios)


def bridge(at_posterior: Array, at_proposed: Array) -> Evidence:
    """From the log of posterior over proposal, at posterior draws as (chain, draw) and at the proposal's own.

    The error is that of Frühwirth-Schnatter (2004), which allows for draws that depend on each other.
    """
    with np.errstate(all="ignore"):
        log_odds = math.log(_effective(expit(at_posterior - np.median(at_posterior))) / len(at_proposed))
        log = float(np.median(at_posterior))
        for _ in range(200):
            above = -np.logaddexp(log_odds, log - at_proposed)
            below = -np.logaddexp(log_odds + at_posterior - log, 0)
            step = logsumexp(above) - logsumexp(below) + math.log(below.size / above.size)
            log += float(step)
            if not abs(step) > 1e-9:
                break
        up, down = np.exp(above - above.max()), np.exp(below - below.max())
        variance = up.var() / up.mean() ** 2 / len(up) + down.var() / down.mean() ** 2 / _effective(down)
    return Evidence(log, math.sqrt(variance) if abs(step) < 1e-3 else math.inf)


def _effective(draws: Array) -> float:
    return min(Diagnostics.of(diagnose(draws[None])[0]).ess_bulk or draws.size, draws.size)


def _allowed_share(model: Model, generator: np.random.Generator) -> Steps[Evidence]:
    """The log of the share of the prior in which the model is defined: a half where an sd has a Normal(0, 1) prior.

    The sampler cuts the rest away, and dividing by this share makes what remains a proper prior.
    """
    conditions = (condition for line in model.lines for condition in line.distribution.conditions)
    ends = [end for low, high, _ in conditions if high is not LARGEST_SHAPE for end in (low, high)]
    cost = max((node.size for node in ends), default=1) + 10 * len(model.quantities)
    count, allowed, tried = int(np.clip(4e7 / cost, 400, 100_000)), 0, 0
    for some in runs(count, cost):
        values = evaluate(ends, model.given(model.prior_draws(some.stop - some.start, generator)))
        broken = np.zeros(some.stop - some.start, bool)
        for low, high in zip(values[::2], values[1::2], strict=True):
            broken |= (low > high).any(axis=-1)
        allowed, tried = allowed + int((~broken).sum()), some.stop
        if allowed == tried >= 400:
            break
        yield tried / count
    if not allowed:
        return Evidence(0, math.inf)
    orders = sum(math.lgamma(len(cuts) + 1) for cuts in model.sorted_cuts)  # only one of which is allowed, and drawn
    return Evidence(math.log(allowed / tried) - orders, math.sqrt(1 / allowed - 1 / tried))
