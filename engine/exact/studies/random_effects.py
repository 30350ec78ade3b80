"""The posterior of a random-effects meta-analysis: each study's effect comes from Normal(mean, spread).

The mean is integrated out for each spread, which gives the belief about the spread. A few hundred nodes, evenly spaced
in the normal scores of the spread and of the mean given it, then stand for the joint belief. Each node is a narrow
normal in the mean, so that what is built from them is smooth however small the spread.
"""

import math
from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

import numpy as np
from numpy.polynomial import legendre
from scipy import special

from engine.beliefs.arrays import Array, Interval, lazy, log_sum_exp, subdivide
from engine.beliefs.belief import Belief
from engine.beliefs.grid import Grid
from engine.beliefs.interpolated import Interpolated, cumulative_scores, stretched_points
from engine.exact.studies.likelihoods import Likelihoods

_GAUSS_NODES, _GAUSS_WEIGHTS = legendre.leggauss(3)
_POSTERIOR_LADDER = np.array([-30.0, -10, -6, -4, -2.6, -1.3, 0, 1.3, 2.6, 4, 6, 10, 30])
_DATA_LADDER = np.array([-7.0, -3, 0, 3, 7])
_PRIOR_LEVELS = special.ndtr(np.array([-6.0, -3.5, -2, -1, 0, 1, 2, 3.5, 6]))
_EVIDENCE_STEP = 0.17
_SPREAD_STEP = 1 / 3
_SPREAD_SCORES: Array = np.arange(-12, 17, dtype=float) * _SPREAD_STEP
_MEAN_SCORES: Array = np.arange(-8, 9, dtype=float) * 0.55
_KERNEL = 0.36  # of a node, in normal scores: the narrowest that leaves no ripple between neighbours
_LIGHTEST = 1e-8  # node that is kept
_LIGHTEST_FOR_A_STUDY = 1e-5  # whose own data keep its tails short


class Nodes(NamedTuple):
    """The mean is Normal(`means`, `kernels`) at each."""

    weights: Array
    spreads: Array
    means: Array
    kernels: Array


def _normal_weights(scores: Array) -> Array:
    return special.softmax(-(scores**2) / 2)


def _points_over(weights: Array, centres: Array, widths: Array, support: Interval = (-math.inf, math.inf)) -> Array:
    """Points that cover a mixture of bumps, and are densest among the narrow ones."""
    middle = float(np.average(centres, weights=weights / widths))
    width = math.exp(weights @ np.log(widths) / weights.sum())
    low, high = np.clip([(centres - 7 * widths).min(), (centres + 7 * widths).max()], *support)
    return stretched_points(low, middle, high, 2 * width).clip(low, high)


def _normal_mixture(x: Array, log_weights: Array, means: Array, sds: Array, log_factor: Array | float = 0.0) -> Array:
    """Its density times a factor, up to a constant."""
    terms = x[:, None] - means
    terms *= terms
    terms *= -0.5 / sds**2
    terms += log_weights - np.log(sds)
    tops = terms.max(axis=1)
    terms -= tops[:, None]
    logs = np.log(np.exp(np.maximum(terms, -60, out=terms), out=terms).sum(axis=1)) + tops + log_factor
    return np.exp(logs - logs.max())


class _MeanIntegral:
    """Integrates over the mean, for given spreads. It does not depend on the prior on the spread."""

    def __init__(self, studies: Likelihoods, mean_prior: Belief) -> None:
        from scipy.interpolate import CubicSpline  # slow to import, and the gallery would wait for it

        self._studies = studies
        self._mean_prior = mean_prior
        self._prior_marks = mean_prior.quantile(_PRIOR_LEVELS) if mean_prior.proper else np.empty(0)
        self._finest = float(studies.errors.min())
        extent = float(np.ptp(np.append(studies.estimates, self._prior_marks[3:6])) + studies.errors.max())
        self._top = math.asinh(min(1000 * extent, studies.widest) / self._finest)
        places = np.linspace(0, self._top, max(math.ceil(self._top / _EVIDENCE_STEP), 12))
        spreads = self._finest * np.sinh(places)
        logs = log_sum_exp(self.log_masses(self.edges(spreads), spreads))
        self._spline = CubicSpline(places, logs - logs.max(), bc_type=("clamped", "natural"))
        self._power = min(round(float(self._spline(self._top, 1))), 0)
        likeliest = max(int(logs.argmax()), 1)
        self.likely_spreads = spreads[max(likeliest - 6, 1) : likeliest + 7 : 2]

    def log_evidence(self, spreads: Array) -> Array:
        """Up to a constant."""
        places = np.arcsinh(spreads / self._finest)
        return self._spline(np.minimum(places, self._top)) + self._power * np.maximum(places - self._top, 0)

    def log_joint(self, means: Array, spreads: Array) -> Array:
        return self._studies.log_total(means, spreads) + self._mean_prior.log_density(means)

    def edges(self, spreads: Array) -> Array:
        """For each spread, means between which the posterior is simple, whether the data or the prior shape it."""
        seen, error = (each[:, None] for each in self._studies.likely_mean(spreads))
        middle, width = seen, error
        marks = self._prior_marks
        if len(marks):
            prior_width = (marks[5] - marks[3]) / 2
            share = error**2 / (error**2 + prior_width**2)
            middle = seen + share * (marks[4] - seen)
            width = prior_width * np.sqrt(share)
        low, high = self._mean_prior.support
        inside = middle.clip(low, high)
        width = width / (1 + np.abs(middle - inside) / width)  # pressed against a limit, it is steeper
        ladders = [inside + width * _POSTERIOR_LADDER, seen + error * _DATA_LADDER, np.tile(marks, (len(spreads), 1))]
        return np.sort(np.hstack(ladders)).clip(low, high)

    def log_masses(self, edges: Array, spreads: Array) -> Array:
        """Of the cells between the edges."""
        half = np.diff(edges)[..., None] / 2
        means = edges[:, :-1, None] + half * (1 + _GAUSS_NODES)
        with np.errstate(divide="ignore", invalid="ignore"):
            logs = self.log_joint(means.reshape(len(spreads), -1), spreads).reshape(means.shape)
            return log_sum_exp(np.where(half > 0, logs + np.log(half * _GAUSS_WEIGHTS), -np.inf))


_mean_integral = lru_cache(maxsize=4)(_MeanIntegral)  # it stays as it is while the prior on the spread is dragged


class RandomEffects:
    """Raises `NoAreaError` if the priors and the studies leave the spread without limits."""

    def __init__(self, studies: Likelihoods, mean_prior: Belief, spread_prior: Belief) -> None:
        self.studies = studies
        self._mean_prior = mean_prior
        self._integral = integral = _mean_integral(studies, mean_prior)
        self._effects: dict[int, Belief] = {}
        least, most = spread_prior.support
        self.spread = Grid(
            lambda x: spread_prior.log_density(x) + integral.log_evidence(x),
            (max(least, 0), most),
            np.append(integral.likely_spreads, spread_prior.landmarks[::6] if spread_prior.proper else []),
            tolerance=1e-6,
            depth=40,
        )

    @lazy
    def _given_spread(self) -> tuple[Array, Array, Array, Array]:
        """The spreads of the nodes. For each: some means, their normal scores, and the log of the joint's area."""
        spreads = self.spread.quantile(special.ndtr(_SPREAD_SCORES))
        edges = np.array([subdivide(row, 3) for row in self._integral.edges(spreads)])
        logs = self._integral.log_masses(edges, spreads)
        log_areas = log_sum_exp(logs)
        return spreads, edges, cumulative_scores(np.exp(logs - log_areas[:, None])), log_areas

    @lazy
    def _nodes(self) -> Nodes:
        """Each lies a little nearer the middle, to make up for its own width (Liu and West, 2001)."""
        spreads, edges, scores, _ = self._given_spread
        wanted = _MEAN_SCORES * math.sqrt(1 - _KERNEL**2) + _KERNEL * np.array([[-1], [1]])
        below, above = np.stack([np.interp(wanted, *row) for row in zip(scores, edges, strict=True)], axis=1)
        weights = np.outer(_normal_weights(_SPREAD_SCORES), _normal_weights(_MEAN_SCORES))
        kept = weights > _LIGHTEST
        kernels = np.maximum((above - below) / 2, 1e-14 * np.abs(above) + 1e-150)
        return Nodes(weights[kept], spreads[kept.nonzero()[0]], ((above + below) / 2)[kept], kernels[kept])

    @lazy
    def _moment_count(self) -> int:
        """How many moments a quantity has whose width grows with the spread."""
        return (self.spread.mean is not None) + (self.spread.sd is not None)

    @lazy
    def mean(self) -> Belief:
        nodes = self._nodes
        spreads, _, _, log_areas = self._given_spread
        support = self._mean_prior.support
        x = _points_over(nodes.weights, nodes.means, nodes.kernels, support)
        logs = self._integral.log_joint(x[None, :], spreads) - log_areas[:, None]
        heights = _normal_weights(_SPREAD_SCORES) @ np.exp(np.where(logs < np.inf, logs, -np.inf))
        return Interpolated(x, heights, support, 2 if self._mean_prior.sd is not None else self._moment_count)

    @lazy
    def new(self) -> Belief:
        """The true effect in a further study."""
        weights, spreads, means, kernels = self._nodes
        sds = np.hypot(spreads, kernels)
        x = _points_over(weights, means, sds)
        return Interpolated(x, _normal_mixture(x, np.log(weights), means, sds), moments=self._moment_count)

    def effects(self, studies: Sequence[int]) -> list[Belief]:
        """Several are quicker together than one by one."""
        if missing := [study for study in studies if study not in self._effects]:
            self._effects.update(zip(missing, self._shrunken(missing), strict=True))
        return [self._effects[study] for study in studies]

    def _shrunken(self, studies: Sequence[int]) -> list[Belief]:
        """Each study's own say in a node's kernel is divided out first, so that it does not count twice."""
        places = np.array(studies)
        weighty = self._nodes.weights > _LIGHTEST_FOR_A_STUDY
        weights, spreads, means, kernels = (each[weighty] for each in self._nodes)
        peak = self.studies.peak(places, means, spreads)
        curvature = peak.information / (1 + peak.information * spreads**2)
        variances = kernels**2 / np.maximum(1 - curvature * kernels**2, 0.5)
        centres = means - variances * peak.slope
        sds = np.sqrt(spreads**2 + variances)
        log_weights = np.log(weights) - self.studies.log_marginal(places, centres, sds)
        widths = sds / np.sqrt(1 + peak.information * sds**2)
        beliefs: list[Belief] = []
        for at in range(len(places)):
            x = _points_over(weights, peak.effect[at], widths[at])
            own = self.studies.log_at(places[at : at + 1], x)[0]
            beliefs.append(Interpolated(x, _normal_mixture(x, log_weights[at], centres[at], sds[at], own)))
        return beliefs

    def draws(self, count: int, rng: np.random.Generator) -> tuple[Array, Array]:
        """Of the mean and the spread together."""
        _, edges, scores, _ = self._given_spread
        spread_scores, mean_scores = rng.standard_normal((2, count))
        rows = ((spread_scores - _SPREAD_SCORES[0]) / _SPREAD_STEP).round().clip(0, len(edges) - 1)
        means = np.empty(count)
        for row, table in enumerate(zip(scores, edges, strict=True)):
            means[rows == row] = np.interp(mean_scores[rows == row], *table)
        return means, self.spread.quantile(special.ndtr(spread_scores))
