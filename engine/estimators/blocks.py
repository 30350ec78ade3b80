"""Groups compared within blocks, such as the people who are in every group or the days that the groups share.

A cell's level is its group's plus its block's, fitted by weighted least squares. A group's own level is its average
over all the blocks. For complete pairs this is the paired t.
"""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy import special

from engine.beliefs.arrays import Array
from engine.beliefs.multivariate import MultivariateT
from engine.estimators.design_effects import autocorrelation

KNOWN = 1e4  # degrees of freedom, for errors that need no estimating
_INTERACTION = 0.1  # the p-value below which the groups' gaps are taken to vary from block to block
_INTERACTION_IN_FEW = 1.2  # the same, over the degrees of freedom, where the test has little power
_WANDERING = 0.02  # the same for blocks that resemble the last
_JITTER = 1e-12  # of the variance, which keeps a gap that never varies from having no error at all


class _Solved(NamedTuple):
    """A block's score is its residuals less `mix` times their total, and `inverse` turns scores into levels."""

    levels: Array
    residuals: Array
    mix: Array
    inverse: Array


@dataclass(frozen=True, eq=False)
class Blocks:
    """`totals` and `sizes` have a row for each block and a column for each group. No row is empty.

    `chance` is each group's variance for one unit of size within a cell, if that is known. `step` is the least by
    which a total can change, if they are counts. `dated` blocks are in order of time.
    """

    totals: Array
    sizes: Array
    chance: Array | None = None
    step: float = 0.0
    dated: bool = False

    def __len__(self) -> int:
        return len(self.sizes)

    def first(self, count: int) -> "Blocks":
        return replace(self, totals=self.totals[:count], sizes=self.sizes[:count])

    @cached_property
    def _block_sizes(self) -> Array:
        return np.asarray(self.sizes @ np.ones(self.sizes.shape[1]))

    @cached_property
    def _shares(self) -> Array:
        return self.sizes / self._block_sizes[:, None]

    @cached_property
    def shared(self) -> NDArray[np.bool_]:
        """Which blocks hold more than one group."""
        return np.asarray((self.sizes > 0) @ np.ones(self.sizes.shape[1]) > 1)

    @cached_property
    def _information(self) -> Array:
        return np.asarray(np.diag(self.sizes.sum(axis=0)) - self._shares.T @ self.sizes)

    @cached_property
    def connected(self) -> bool:
        """Whether blocks link every group with every other, directly or not."""
        rank = np.linalg.matrix_rank(self._information, 1e-9 * self._block_sizes.sum(), hermitian=True)
        return bool(rank == self.sizes.shape[1] - 1)

    @property
    def comparable(self) -> bool:
        fewest = 2 if self.chance is None else 1
        rarest = (self.sizes > 0).sum(axis=0).min()  # a group in one block fits it exactly, and so shows no error
        if self.shared.sum() < fewest or rarest < fewest or (self.dated and not self.connected):
            return False
        return bool(np.ptp(self.totals[self.sizes > 0] / self.sizes[self.sizes > 0]) or self.step)

    @cached_property
    def overlap(self) -> float:
        """The share of the information on differences that lies within blocks: 1 if all split the same way."""
        sizes = self.sizes.sum(axis=0)
        return float(np.trace(self._information) / (sizes.sum() - sizes @ sizes / sizes.sum()))

    def _solve(self, pooling: float) -> _Solved:
        """Blocks' own levels are shrunk as if each had `pooling` more units of size at the overall level."""
        sizes = self.sizes.sum(axis=0)
        loads = self._shares * (pooling / (self._block_sizes + pooling))[:, None] if pooling else sizes / sizes.sum()
        mix = self._shares - loads
        inverse = np.linalg.pinv(np.diag(sizes) - mix.T @ self.sizes)
        centre = self.totals.sum() / sizes.sum()
        centred = self.totals - centre * self.sizes
        levels = inverse @ (centred.sum(axis=0) - (centred.T @ mix).sum(axis=0))
        return _Solved(centre + levels, centred - self.sizes * levels, mix, inverse)

    @cached_property
    def _fixed(self) -> _Solved:
        return self._solve(0)

    @cached_property
    def block_residuals(self) -> Array:
        """Each block's total, less what its groups' levels explain."""
        return np.asarray(self._fixed.residuals @ np.ones(self.sizes.shape[1]))

    @cached_property
    def _mean_squares(self) -> tuple[float, float, float]:
        """Between blocks, and left within them, and the degrees of freedom of the latter."""
        filled = self.sizes > 0
        left = self._fixed.residuals - self._shares * self.block_residuals[:, None]
        freedom = max(int(filled.sum()) - len(self) - self.sizes.shape[1] + 1, 1)
        between = float((self.block_residuals**2 / self._block_sizes).sum()) / (len(self) - 1)
        return between, float((left[filled] ** 2 / self.sizes[filled]).sum()) / freedom, freedom

    @cached_property
    def p_value(self) -> float:
        """Of an F test that blocks do not differ, against chance where that is known."""
        between, within, freedom = self._mean_squares
        if self.chance is not None:
            within = float(np.average(self.chance, weights=self.sizes.sum(axis=0)))
            freedom = KNOWN
        return float(special.fdtrc(len(self) - 1, freedom, between / within)) if within else float(not between)

    def _pooling(self) -> float:
        """A unit seen in one group only still says something. A day does not, as the split may follow the level."""
        if self.dated or (self.shared.all() and self.connected):
            return 0.0
        between, within, _ = self._mean_squares
        spread = (between - within) / float(self._block_sizes.mean())
        return float(np.clip(within / spread, 1e-6, 1e6)) if spread > 0 else 1e6

    @cached_property
    def fit(self) -> MultivariateT:
        """Errors are robust to anything that a block's rows share (Liang and Zeger, 1986)."""
        pooling = self._pooling()
        solved = self._solve(pooling) if pooling else self._fixed
        weights = self._block_sizes - np.einsum("bg,bg->b", self._shares, self.sizes)
        count = max(round(float(weights.sum() ** 2 / (weights @ weights)), 6), 2)  # Kish's effective number
        scores = solved.residuals - solved.mix * (solved.residuals @ np.ones(self.sizes.shape[1]))[:, None]
        scatter = solved.inverse @ (scores.T @ scores) @ solved.inverse.T * count / (count - 1)
        found = self._steadied(MultivariateT(solved.levels, scatter, count - 1), solved)
        scatter = found.scatter + (self._wandering() - 1) * found.scatter.mean()
        if found.freedom < KNOWN:  # one more event either way, as few discordant pairs prove little (Agresti and Min)
            scatter = scatter + np.diag((self.step / self.sizes.sum(axis=0)) ** 2)
        return found._replace(scatter=scatter + _JITTER * np.diag(scatter).mean() * np.eye(len(scatter)))

    def _steadied(self, robust: MultivariateT, solved: _Solved) -> MultivariateT:
        """Where the gaps vary no more than chance explains, their errors are known even from a few blocks."""
        if self.chance is None:
            return robust
        variances = self.sizes * self.chance
        crossed = solved.mix.T @ variances
        shared = (solved.mix.T * variances.sum(axis=1)) @ solved.mix
        by_chance = solved.inverse @ (np.diag(variances.sum(axis=0)) - crossed - crossed.T + shared) @ solved.inverse.T
        ratio = _contrast_variance(robust.scatter) / _contrast_variance(by_chance)
        freedom = robust.freedom * (len(by_chance) - 1)
        if special.chdtrc(freedom, freedom * ratio) < np.clip(_INTERACTION_IN_FEW / freedom, _INTERACTION, 0.5):
            return robust
        scatter = by_chance * max(ratio, 1)
        allowance = (special.stdtrit(robust.freedom, 0.975) / special.ndtri(0.975)) ** 2
        return MultivariateT(robust.levels, scatter + max(allowance * robust.scatter.mean() - scatter.mean(), 0), KNOWN)

    def _wandering(self) -> float:
        """The design effect of days that resemble the last. It widens every level alike, and so no difference."""
        if not self.dated or len(self) < 8:
            return 1.0
        found = autocorrelation(self.block_residuals / np.sqrt(self._block_sizes))
        return found.design_effect if found.p_value < _WANDERING else 1.0


def _contrast_variance(scatter: Array) -> float:
    return float(np.diag(scatter).mean() - scatter.mean())
