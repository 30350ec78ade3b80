"""Averages the accounts of a series: its smoothed parts, and draws of where it stands at the end."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import NamedTuple

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from engine.beliefs.arrays import log_sum_exp
from engine.exact.state_space.banded import Filter, filters
from engine.exact.state_space.choices import Weighed
from engine.exact.state_space.lattice import Indices
from engine.exact.state_space.model import START, TREND
from engine.exact.state_space.regression import smoothed, with_values
from engine.exact.state_space.search import OUTLIER, incident_columns
from engine.exact.state_space.structures import Structure
from engine.figures.marks import Values

DRAWS = 4000
_STRUCTURES = 10  # stand for the grid, picked evenly by weight
_CHOICES = 10  # stand for the choices under each of them
_RUNNER_UP = np.log(5)  # off an incident outside the best account, whose date and size were picked to suit the rows
_STOCK = 1 << 17
_KNOTS = 48  # slots at which the level's variance is worked out; it is smooth between them


class Ending(NamedTuple):
    """Draws of the coefficients, and of the random parts at the last slot. Arrays lead with the draw."""

    structures: Values  # the fields of Structure, as columns
    sds: Values  # the overall sd
    coefficients: Values
    level: Values
    slope: Values
    correlated: Values
    season: Values  # by how many slots ago each phase last came


@dataclass(frozen=True, eq=False)
class MixtureMember:
    """One structure, with its choices of incidents."""

    weight: float
    filter: Filter
    whitened: Values  # the columns, and last the values
    means: Values  # of the coefficients under each choice
    roots: Values  # of their covariances, for an overall variance of 1
    variances: Values  # overall

    @cached_property
    def mean(self) -> Values:
        return self.means.mean(axis=0)

    @cached_property
    def covariance(self) -> Values:
        within = (self.roots @ self.roots.transpose(0, 2, 1) * self.variances[:, None, None]).mean(axis=0)
        return within + (self.means - self.mean).T @ (self.means - self.mean) / len(self.means)

    @cached_property
    def parts(self) -> tuple[Values, Values]:
        """The random parts of the level and the season."""
        return smoothed(self.filter, self.whitened @ np.r_[-self.mean, 1])

    def level_loadings(self, slots: Indices) -> dict[str, Values]:
        """How each shock adds to the level at these slots."""
        ages = slots - np.arange(len(self.whitened))[:, None]
        past = np.asfortranarray(ages >= 0, dtype=float)
        loadings = {"level": past, "season": past / self.filter.differencing.slots.cycle}
        if self.filter.structure.slope:
            growth = np.cumsum(self.filter.structure.damping ** np.arange(len(self.whitened)).clip(max=2000))
            loadings["slope"] = past * growth[ages.clip(0)]
        return loadings

    def ending(self, count: int, freedom: int, rng: np.random.Generator) -> Ending:
        structure, cycle = self.filter.structure, self.filter.differencing.slots.cycle
        ages = np.arange(len(self.whitened))[::-1]
        loadings = {name: np.zeros((len(ages), 3 + cycle)) for name in ("level", "slope", "correlated", "season")}
        for name, loading in self.level_loadings(ages[:1]).items():
            loadings[name][:, :1] = loading
        recent = ages[-2000:]  # older shocks have died away
        loadings["slope"][-2000:, 1] = structure.damping**recent
        loadings["correlated"][-2000:, 2] = structure.memory**recent
        loadings["season"][:, 3:] = (ages[:, None] % cycle == np.arange(cycle)) - 1 / cycle
        covariance, left = self.filter.moments(loadings)
        variances, directions = np.linalg.eigh(left)

        each = count // len(self.means)
        spread = np.sqrt(freedom / rng.chisquare(freedom, count // 2)).repeat(2)
        sds = np.sqrt(self.variances).repeat(each) * spread
        shocks = paired_normals(rng, count, len(self.mean)) * sds[:, None]
        coefficients = self.means[:, None] + shocks.reshape(len(self.means), each, -1) @ self.roots.transpose(0, 2, 1)
        coefficients = coefficients.reshape(count, -1)
        effects = self.whitened.T @ covariance
        states = effects[-1] - coefficients @ effects[:-1]
        states += (paired_normals(rng, count, len(left)) * sds[:, None]) @ (directions * np.sqrt(variances.clip(0))).T
        level, slope, correlated = states.T[:3]
        return Ending(np.tile(structure, (count, 1)), sds, coefficients, level, slope, correlated, states[:, 3:])


def whole_draws(count: float) -> int:
    """No more than `count`, and such that each choice of a member has as many pairs as the others."""
    return int(count) // (2 * _CHOICES) * 2 * _CHOICES


def paired_normals(rng: np.random.Generator, count: int, columns: int) -> Values:
    """Each draw is followed by its mirror image, so that a mean has no error.

    A column is a run from a random place in one long stock, since fresh normals would be most of a forecast's cost.
    """
    runs = _runs(int(count))
    return np.asarray(runs[rng.integers(len(runs), size=columns)].T)


@lru_cache(maxsize=32)
def _runs(count: int) -> Values:
    return np.asarray(sliding_window_view(_stock(max(_STOCK, 1 << (8 * count).bit_length())), count)[::2])


@lru_cache(maxsize=2)
def _stock(size: int) -> Values:
    return np.outer(np.random.default_rng(0).standard_normal(size // 2), [1, -1]).ravel()


def _evenly(log_weights: Values, count: int) -> Indices:
    sums = np.exp(log_weights - log_weights.max()).cumsum()
    return np.searchsorted(sums, (np.arange(count) + 0.5) / count * sums[-1])


class StatePosterior:
    """On the working scale, for each slot."""

    def __init__(self, weighed: Weighed, draws: int) -> None:
        self.weighed, self.model, self.draws = weighed, weighed.model, draws
        slots = np.arange(len(self.model.seen))
        columns = with_values(self.model, incident_columns(weighed.candidates, slots))
        self.columns = columns[:, :-1]
        self.in_level = np.zeros(self.columns.shape[1], dtype=bool)
        self.in_level[[START, TREND]] = True
        self.in_level[self.model.columns.shape[1] :] = [each.kind != OUTLIER for each in weighed.candidates]

        doubtful = [len(choice - weighed.choice - self._lasting_options - {0}) for choice in weighed.accounts]
        table = np.array(list(weighed.accounts.values())) - _RUNNER_UP * np.array(doubtful)[:, None]
        picked, counts = np.unique(_evenly(log_sum_exp(table, axis=0), _STRUCTURES), return_counts=True)
        structures = [weighed.regressions.grid.structures[index] for index in picked]
        self.members = [
            self._member(
                picked[index], counts[index] / _STRUCTURES, made, made.whiten(columns), table[:, picked[index]]
            )
            for index, made in filters(self.model.slots, structures)
        ]

    @cached_property
    def _lasting_options(self) -> set[int]:
        """Steps that stand in for an outlier of the best account, as a jump in the very last row may."""
        slots = {each.slot for each in self.weighed.found if each.kind == OUTLIER}
        return {option for option, each in enumerate(self.weighed.candidates, 1) if each.slot in slots}

    def _member(self, index: int, weight: float, made: Filter, whitened: Values, log_weights: Values) -> MixtureMember:
        products, choices = self.weighed.regressions.products[index], list(self.weighed.accounts)
        size = len(products) - 1
        picked, places = np.unique(_evenly(log_weights, _CHOICES), return_inverse=True)
        means, roots = np.zeros((len(picked), size)), np.zeros((len(picked), size, size))
        for place, choice in enumerate(picked):
            inside = np.array(self.weighed.included(choices[choice]))
            root = np.linalg.inv(np.linalg.cholesky(products[inside[:, None], inside])).T
            roots[place, inside[:, None], inside] = root
            means[place, inside] = root @ (products[inside, -1] @ root)
        variances = self.model.variance(products[-1, -1] - means @ products[:-1, -1], made.structure.fresh)
        return MixtureMember(weight, made, whitened, means[places], roots[places], variances[places])

    def average(self, each: Sequence[Values | float]) -> Values:
        """Of something that each member has."""
        return np.asarray(np.array([member.weight for member in self.members]) @ np.array(each))

    @cached_property
    def coefficients(self) -> Values:
        return self.average([member.mean for member in self.members])

    @cached_property
    def _levels(self) -> list[Values]:
        fixed = self.model.start.middle
        return [fixed + self.columns @ (member.mean * self.in_level) + member.parts[0] for member in self.members]

    @cached_property
    def level(self) -> Values:
        return self.average(self._levels)

    @cached_property
    def drifted_season(self) -> Values:
        return self.average([member.parts[1] for member in self.members])

    @cached_property
    def fitted(self) -> Values:
        """With seasons, events and controls, but no outlier."""
        others = slice(TREND + 1, self.model.columns.shape[1])
        return self.level + self.columns[:, others] @ self.coefficients[others] + self.drifted_season

    @cached_property
    def level_sd(self) -> Values:
        count = len(self.level)
        edges = [0, count - 1, *(each.slot for each in self.weighed.found if each.kind != OUTLIER)]
        around = np.add.outer(edges[:10], [-9, -3, -1, 0, 2, 8]).ravel()
        knots = np.unique(np.r_[np.linspace(0, count - 1, _KNOTS).astype(int), around, edges].clip(0, count - 1))
        some = [self.members[index] for index in _evenly(np.log([member.weight for member in self.members]), 3)]
        variances = {member: self._level_variance(member, knots) for member in set(some)}
        within = np.interp(np.arange(count), knots, np.mean([variances[member] for member in some], axis=0))
        return np.sqrt(within + self.average([(level - self.level) ** 2 for level in self._levels]))

    def _level_variance(self, member: MixtureMember, knots: Indices) -> Values:
        variances = []
        for some in np.array_split(knots, 1 + len(knots) * len(self.level) // 400_000):
            reach, left = self.columns[some] * self.in_level, np.zeros(len(some))
            if member.filter.structure.wanders or self.model.season_drift:
                covariance, covariances = member.filter.moments(member.level_loadings(some))
                reach, left = reach - covariance.T @ member.whitened[:, :-1], covariances.diagonal().clip(0)
            variances.append(left * member.variances.mean() + ((reach @ member.covariance) * reach).sum(axis=1))
        return np.concatenate(variances).clip(0)

    @cached_property
    def ending(self) -> Ending:
        rng = np.random.default_rng(0)
        freedom = max(self.model.freedom, 3)
        pair = 2 * _CHOICES
        edges = (
            np.round(np.cumsum([0, *(member.weight for member in self.members)]) * self.draws / pair).astype(int) * pair
        )
        endings = [
            member.ending(count, freedom, rng) for member, count in zip(self.members, np.diff(edges), strict=True)
        ]
        pairs = np.arange(self.draws).reshape(-1, 2)
        order = pairs[rng.permutation(len(pairs))].ravel()  # so that the first few are a fair sample
        return Ending(*(np.concatenate(field)[order] for field in zip(*endings, strict=True)))

    @cached_property
    def steady_slopes(self) -> Values:
        """Draws of what the trend and the turns add to the level in each slot at the end."""
        model, last = self.model, len(self.model.seen) - 1
        before, after = incident_columns(self.weighed.candidates, last + np.arange(2))
        changes = np.r_[np.zeros(model.columns.shape[1]), after - before]
        changes[TREND] = model.columns[-1, TREND] / np.ptp(model.lattice.times)
        return self.ending.coefficients @ (changes * self.in_level)

    @cached_property
    def latest_sds(self) -> Values:
        """Draws of the overall sd at the last slot."""
        return self.ending.sds * np.sqrt(self.model.volatility[-1])

    @cached_property
    def structures(self) -> Structure:
        """Of the draws, with an array in each field."""
        return Structure(*self.ending.structures.T.copy())
