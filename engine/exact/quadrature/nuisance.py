"""Likelihoods with a second, nuisance parameter that is integrated out, and draws of the two together."""

import math
from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.polynomial import legendre
from scipy import special

from engine.beliefs.arrays import Array, log_sum_exp
from engine.beliefs.belief import Belief
from engine.beliefs.grid import Grid, NoAreaError
from engine.exact.quadrature.costly import CostlyLikelihood
from engine.exact.update import no_posterior

_SEARCH = np.linspace(0, 1, 17)
_FINE = np.linspace(0, 1, 201)
_GAUSS_POINTS, _GAUSS_WEIGHTS = legendre.leggauss(40)
_DROP = 22.0  # in logs: what lies further below the peak adds nothing to an integral
_MOST_ZOOMS = 12
_TOLERANCE = 1e-5
_KNOTS = np.linspace(-4, 4, 25)  # normal scores of the unknown, at which the nuisance is tabulated
_SCORES = np.linspace(-4.5, 4.5, 181)
_HINTS = np.array([-8.0, -3, 0, 3, 8])


class Branch(ABC):
    """One model of the rows, with an unknown x and a nuisance parameter u."""

    @abstractmethod
    def log_joint(self, x: Array, u: Array) -> Array:
        """The log probability of the rows times the prior density of u. Given x, it has one peak."""

    @abstractmethod
    def bounds(self, x: Array) -> tuple[Array, Array]:
        """Of u, for each x."""

    def _across(self, x: Array, low: Array, high: Array, shares: Array) -> tuple[Array, Array]:
        u = low[:, None] + (high - low)[:, None] * shares
        return u, np.fmax(self.log_joint(x[:, None], u), -np.inf)

    def _window(self, x: Array) -> tuple[Array, Array]:
        """Closes in on the stretch of u that matters, for each x."""
        low, high = (np.array(end, float) for end in self.bounds(x))
        last = len(_SEARCH) - 1
        wide = np.arange(len(x))
        for _ in range(_MOST_ZOOMS):
            u, logs = self._across(x[wide], low[wide], high[wide], _SEARCH)
            weighty = logs >= logs.max(axis=1, keepdims=True) - _DROP
            start = np.maximum(weighty.argmax(axis=1) - 1, 0)
            stop = np.minimum(last - weighty[:, ::-1].argmax(axis=1) + 1, last)
            rows = np.arange(len(wide))
            low[wide], high[wide] = u[rows, start], u[rows, stop]
            wide = wide[2 * (stop - start) <= last]
            if not len(wide):
                break
        return low, high

    def log_marginal(self, x: Array) -> Array:
        low, high = self._window(x)
        _, logs = self._across(x, low, high, (1 + _GAUSS_POINTS) / 2)
        return np.fmax(log_sum_exp(logs + np.log(_GAUSS_WEIGHTS / 2)) + np.log(high - low), -np.inf)

    def quantiles(self, x: Array) -> Array:
        """Of u at evenly spaced normal scores, with a row for each x."""
        u, logs = self._across(x, *self._window(x), _FINE)
        heights = np.nan_to_num(np.exp(logs - logs.max(axis=1, keepdims=True)), nan=1.0)
        below = np.pad(np.cumsum(heights[:, 1:] + heights[:, :-1], axis=1), ((0, 0), (1, 0)))
        levels = special.ndtr(_SCORES)
        return np.array([np.interp(levels * row[-1], row, places) for row, places in zip(below, u, strict=True)])


class WithNuisance(CostlyLikelihood):
    """The average of its branches, which are equally likely beforehand."""

    branches: Sequence[Branch]

    @abstractmethod
    def _guesses(self) -> list[tuple[float, float]]:
        """Roughly where each peak of the likelihood is, and its width there."""

    @property
    def empty(self) -> bool:
        return False

    def _integrated(self, x: Array) -> Array:
        logs = np.array([branch.log_marginal(x) for branch in self.branches])
        return log_sum_exp(logs, axis=0) - math.log(len(logs))

    def _tabulate(self, depth: float) -> tuple[Grid, float]:
        hints = np.unique([center + width * _HINTS for center, width in self._guesses()])
        try:
            shape = Grid(self._integrated, self.support, hints, tolerance=_TOLERANCE, depth=depth)
        except NoAreaError:
            raise no_posterior() from None
        return shape, shape.log_area


class JointDraws(NamedTuple):
    x: Array
    u: Array
    branch: np.ndarray


class JointPosterior:
    """Of the unknown, whose own posterior is `belief`, with the nuisance and which of one or two branches is true."""

    @np.errstate(all="ignore")
    def __init__(self, branches: Sequence[Branch], belief: Belief) -> None:
        self._values = belief.quantile(special.ndtr(_SCORES))
        knots = np.interp(_KNOTS, _SCORES, self._values)
        self._tables = np.array([branch.quantiles(knots) for branch in branches])
        self._second = np.zeros(len(knots))
        if len(branches) > 1:
            first, second = (branch.log_marginal(knots) for branch in branches)
            self._second = np.nan_to_num(special.expit(second - first))

    def evenly(self, count: int) -> JointDraws:
        """Spread as evenly as can be, so that nothing is random. A Fibonacci number does best."""
        steps = np.arange(count) + 0.5
        return self._at(steps / count, steps * (math.sqrt(5) - 1) / 2 % 1, steps * math.sqrt(2) % 1)

    def draws(self, count: int, rng: np.random.Generator) -> JointDraws:
        return self._at(*rng.random((3, count)))

    def beside(self, x: Array, rng: np.random.Generator) -> JointDraws:
        """For draws of the unknown that are already made."""
        return self._at(special.ndtr(np.interp(x, self._values, _SCORES)), *rng.random((2, *x.shape)))._replace(x=x)

    def _at(self, of_x: Array, of_u: Array, of_branch: Array) -> JointDraws:
        scores = special.ndtri(of_x)
        branch = (of_branch < np.interp(scores, _KNOTS, self._second)).astype(np.intp)
        row, down = _place(scores, _KNOTS)
        column, across = _place(special.ndtri(of_u), _SCORES)
        upper, lower = (
            self._tables[branch, at, column] * (1 - across) + self._tables[branch, at, column + 1] * across
            for at in (row, row + 1)
        )
        return JointDraws(np.interp(scores, _SCORES, self._values), upper * (1 - down) + lower * down, branch)


def _place(scores: Array, among: Array) -> tuple[np.ndarray, Array]:
    """The gap that each score lies in, and how far along it."""
    places = np.clip((scores - among[0]) / (among[1] - among[0]), 0, len(among) - 1 - 1e-9)
    return places.astype(np.intp), places % 1
