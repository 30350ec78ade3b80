"""A checked model, in the user's own terms and units."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from math import inf

import numpy as np
from numpy.typing import ArrayLike

from engine.model.algebra import simplified
from engine.model.arithmetic import Array
from engine.model.data import ModelData
from engine.model.distributions import Condition, Distribution, within
from engine.model.functions import where
from engine.model.graph import Node, evaluate, variables
from engine.model.rowwise import take

Values = Mapping[str, ArrayLike]  # by quantity name: one number each, or arrays of draws of one shape


@dataclass(frozen=True, eq=False)
class Quantity:
    """Something reported: one number, or one for each label."""

    name: str
    line: int
    node: Node
    labels: tuple[str, ...] | None

    @cached_property
    def members(self) -> tuple[str, ...]:
        return (self.name,) if self.labels is None else tuple(f"{self.name}[{label}]" for label in self.labels)


@dataclass(frozen=True, eq=False)
class Unknown(Quantity):
    distribution: Distribution

    @property
    def conditions(self) -> list[Condition]:
        return self.distribution.conditions + within(self.distribution, self.node, self.name)

    @cached_property
    def log_density(self) -> Node:
        return self.distribution.log_density(self.node)


@dataclass(frozen=True, eq=False)
class Observation:
    name: str
    line: int
    values: Node
    distribution: Distribution
    censored: Node
    rows: int
    per_row: bool

    @property
    def conditions(self) -> list[Condition]:
        above, below = within(self.distribution, self.values, self.name)
        return [*self.distribution.conditions, above._replace(high=where(self.censored, inf, self.values)), below]

    @cached_property
    def log_density(self) -> Node:
        """Of each row."""
        if self.censored.equals(0):
            return self.distribution.log_density(self.values)
        return where(self.censored, self.distribution.log_tail(self.values), self.distribution.log_density(self.values))


@dataclass(frozen=True, eq=False)
class Model:
    text: str
    data: ModelData
    latents: tuple[Unknown, ...]  # each after those that it depends on
    observations: tuple[Observation, ...]
    reported: tuple[Quantity, ...]  # in the order of the text
    row_formulas: Mapping[str, Node]

    @property
    def lines(self) -> list[Unknown | Observation]:
        """Every statement with a distribution."""
        return [*self.latents, *self.observations]

    @cached_property
    def quantities(self) -> tuple[str, ...]:
        return tuple(member for quantity in self.reported for member in quantity.members)

    @property
    def unknowns(self) -> tuple[str, ...]:
        """As declared: `a` for `a[county]`."""
        return tuple(quantity.name for quantity in self.reported if isinstance(quantity, Unknown))

    @cached_property
    def discrete(self) -> frozenset[str]:
        return frozenset(member for quantity in self.reported if quantity.node.whole for member in quantity.members)

    @property
    def families(self) -> dict[str, tuple[str, ...]]:
        """The quantities that make up each indexed unknown or definition."""
        return {quantity.name: quantity.members for quantity in self.reported if quantity.labels is not None}

    @property
    def observed(self) -> tuple[str, ...]:
        return tuple(observation.name for observation in self.observations)

    @property
    def columns(self) -> tuple[str, ...]:
        return self.data.columns

    @property
    def rows_used(self) -> int:
        return self.data.rows

    @property
    def rows_skipped(self) -> int:
        return self.data.table.rows - self.data.rows

    @property
    def priors(self) -> dict[str, str]:
        """The prior of each unknown whose parameters are plain numbers, with those numbers worked out."""
        fixed = (u for u in self.latents if all(node.constant and node.size == 1 for node in u.distribution.inputs))
        return {unknown.name: unknown.distribution.text for unknown in sorted(fixed, key=lambda unknown: unknown.line)}

    @property
    def row_definitions(self) -> tuple[str, ...]:
        """The definitions that have a value in each row and depend on unknowns."""
        return tuple(name for name, node in self.row_formulas.items() if not node.constant)

    def row_values(self, name: str, draws: Values, rows: Array | None = None) -> Array:
        """A per-row definition as (draws, rows). `rows` picks among the rows used."""
        node = self.row_formulas[name]
        values = self.evaluate([node] if rows is None else take([node], rows), draws)[0]
        shape = np.shape(draws[self.latents[0].members[0]])
        return np.broadcast_to(values, (*shape, self.rows_used if rows is None else len(rows)))

    def evaluate(self, nodes: list[Node], values: Values) -> list[Array]:
        needed = variables(*nodes)
        return evaluate(nodes, {u.node: _stacked(u, values) for u in self.latents if u.node in needed})

    def log_density(self, values: Values) -> Array:
        """Log of prior times likelihood, with all constants, at the unknowns' values. It is −∞ where impossible."""
        given = {unknown.node: _stacked(unknown, values) for unknown in self.latents}
        results = evaluate(self._line_densities, given)
        sizes = [*(unknown.node.size for unknown in self.latents), *(line.rows for line in self.observations)]
        with np.errstate(invalid="ignore"):
            density = sum(
                result.sum(-1) * (size / max(result.shape[-1], 1)) for result, size in zip(results, sizes, strict=True)
            )
        for node, value in given.items():
            possible = (
                (value >= node.range[0]) & (value <= node.range[1]) & (not node.whole or value == np.floor(value))
            )
            density = np.where(possible.all(-1), density, -inf)
        return np.where(np.isnan(density), -inf, density)

    @cached_property
    def _line_densities(self) -> list[Node]:
        return simplified([guarded(line.log_density, line.conditions) for line in self.lines])


def guarded(log_density: Node, conditions: list[Condition]) -> Node:
    for condition in conditions:
        log_density = where(condition.holds, log_density, -inf)
    return log_density


def _stacked(unknown: Unknown, values: Values) -> Array:
    return np.stack([np.asarray(values[member], float) for member in unknown.members], axis=-1)
