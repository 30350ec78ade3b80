"""The regression of a series on its columns, under one structure or under a whole grid of them."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from engine.exact.state_space.banded import Filter, filters, lagged, recursion
from engine.exact.state_space.model import StateSpaceModel
from engine.exact.state_space.structures import Structure, StructureGrid
from engine.figures.marks import Values

_NARROWEST_SPEED = 0.3  # the sd of a stated speed's logarithm, below which the grid could not follow it


@dataclass(frozen=True, eq=False)
class StructureRegression:
    """Under one structure."""

    model: StateSpaceModel
    filter: Filter
    columns: Values  # whitened, as is the next
    values: Values

    @classmethod
    def of(cls, model: StateSpaceModel, structure: Structure, more: Values | None = None) -> "StructureRegression":
        fallbacks = ([structure], [structure._replace(level=max(structure.level, 1e-3))])
        made = next(each for tried in fallbacks for _, each in filters(model.slots, tried))
        whitened = made.whiten(with_values(model, more))
        return cls(model, made, whitened[:, :-1], whitened[:, -1])

    @cached_property
    def inverse(self) -> Values:
        return np.asarray(np.linalg.inv(self.columns.T @ self.columns + np.eye(self.columns.shape[1])), dtype=float)

    @cached_property
    def coefficients(self) -> Values:
        return self.inverse @ (self.values @ self.columns)

    @cached_property
    def residuals(self) -> Values:
        return self.values - self.columns @ self.coefficients

    @cached_property
    def squares(self) -> Values:
        return np.asarray(self.residuals @ self.residuals + self.coefficients @ self.coefficients)

    @property
    def variance(self) -> float:
        return float(self.model.variance(self.squares, self.filter.structure.fresh))

    @property
    def log_evidence(self) -> float:
        determinants = self.filter.log_determinant - np.linalg.slogdet(self.inverse)[1]
        return float(self.model.log_likelihood(self.squares, self.filter.structure.fresh) - determinants / 2)


def smoothed(made: Filter, residuals: Values) -> tuple[Values, Values]:
    """The random parts of the level and of the season, from whitened residuals. The season's mean is in the level."""
    shocks = made.shocks(residuals)
    cycle = made.differencing.slots.cycle
    count = len(residuals)
    mean_season = shocks["season"].cumsum() / cycle
    level = (shocks["level"] + recursion(made.structure.damping, shocks["slope"])).cumsum() + mean_season
    by_cycle = np.concatenate([shocks["season"], np.zeros(-count % cycle)]).reshape(-1, cycle)
    return level, by_cycle.cumsum(axis=0).ravel()[:count] - mean_season


def with_values(model: StateSpaceModel, more: Values | None) -> Values:
    """The model's columns, any more, and last the values."""
    return np.vstack([model.columns.T, *([] if more is None else [more.T]), model.values]).T


@dataclass(frozen=True, eq=False)
class Regressions:
    """Under each structure of a grid, from sums of products alone. Arrays lead with the structure."""

    model: StateSpaceModel
    grid: StructureGrid
    products: Values  # of the whitened columns and, last, the values; the prior is added in
    log_determinants: Values

    @classmethod
    def of(cls, model: StateSpaceModel, grid: StructureGrid, columns: Values) -> "Regressions":
        """The values are the last column."""
        size = columns.shape[1]
        products = np.empty((len(grid.structures), size, size))
        determinants = np.empty(len(grid.structures))
        kept = []
        shared, differenced = None, columns
        for index, made in filters(model.slots, grid.structures):
            if made.differencing is not shared:
                shared, differenced = made.differencing, lagged(made.differencing.polynomial, columns)
            whitened = made.solve(differenced)
            products[index] = whitened.T @ whitened
            determinants[index] = made.log_determinant
            kept.append(index)
        products[:, range(size - 1), range(size - 1)] += 1
        return cls(model, grid.take(kept), products[kept], determinants[kept])

    def given(self, included: Sequence[int], others: Sequence[int] = ()) -> "Regressions":
        """What is left of the `others` and of the values, once the `included` columns are in the regression."""
        inside, outside = np.array(included, dtype=int), np.array([*others, -1])
        block = self.products[:, inside[:, None], inside]
        cross = self.products[:, inside[:, None], outside]
        left = self.products[:, outside[:, None], outside] - cross.transpose(0, 2, 1) @ np.linalg.solve(block, cross)
        return Regressions(self.model, self.grid, left, self.log_determinants + np.linalg.slogdet(block)[1])

    def take(self, indices: list[int]) -> "Regressions":
        return Regressions(self.model, self.grid.take(indices), self.products[indices], self.log_determinants[indices])

    @property
    def log_posteriors(self) -> Values:
        """Of each structure with no further column, short of a constant."""
        return self._weighed(self.products[:, -1, -1, None], self.log_determinants[:, None])[:, 0]

    def toggled(self, included: Sequence[int]) -> Values:
        """Log posteriors with each column in turn added to the `included` or dropped, and last with no change."""
        inside = np.array(included, dtype=int)
        block = self.products[:, inside[:, None], inside]
        inverse = np.linalg.inv(block)
        solved = inverse @ self.products[:, inside]
        pivots = self.products.diagonal(axis1=1, axis2=2) - np.einsum("gik,gik->gk", self.products[:, inside], solved)
        scores = self.products[:, -1] - np.einsum("gi,gik->gk", self.products[:, inside, -1], solved)
        squares = pivots[:, -1:].copy()
        pivots = pivots.clip(1)
        pivots[:, inside] = -inverse.diagonal(axis1=1, axis2=2)
        scores[:, inside] = solved[..., -1]
        pivots[:, -1], scores[:, -1] = 1, 0
        determinants = (self.log_determinants + np.linalg.slogdet(block)[1])[:, None] + np.log(abs(pivots))
        return self._weighed(squares - scores**2 / pivots, determinants)

    @cached_property
    def _fresh(self) -> Values:
        return np.array([[structure.fresh] for structure in self.grid.structures])

    def _weighed(self, squares: Values, determinants: Values) -> Values:
        squares = squares.clip(0)
        weighed = self.model.log_likelihood(squares, self._fresh) - determinants / 2
        if (stated := self.model.assumed.speed) is None or stated.middle <= 0:
            return weighed + self.grid.log_priors[:, None]
        levels = np.array([[structure.level] for structure in self.grid.structures])
        typical = self.model.scale.back(np.array(self.model.working.middle))
        speeds = np.sqrt(self.model.variance(squares, self._fresh) * levels) * self.model.scale.slope(typical)
        width = max(np.sqrt(np.log1p((stated.sd / stated.middle) ** 2)), _NARROWEST_SPEED)
        distances = np.log(speeds / stated.middle + 1e-30) / width
        return weighed + self.grid.log_priors[:, None] - distances**2 / 2
