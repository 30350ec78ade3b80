"""The lines of a checked model: its unknowns, its definitions and what it observes."""

from __future__ import annotations

from dataclasses import KW_ONLY, dataclass
from functools import cached_property
from math import inf

import numpy as np

from engine.formulas.keys import Key
from engine.model.arithmetic import Array
from engine.model.distributions import Constraint, Distribution, Explicit, conditions_at, log_beyond
from engine.model.functions import equal, where
from engine.model.graph import ZERO, Node, constant
from engine.model.rowwise import take


@dataclass(frozen=True, eq=False)
class Reported:
    """Something reported: one number, or one for each label."""

    name: str
    line: int
    node: Node
    labels: tuple[str, ...] | None
    _: KW_ONLY
    index: str = ""  # what the labels are those of: mostly a column
    serves: str = ""  # the quantity that it is a means to, if no line asked for it

    @cached_property
    def keys(self) -> tuple[Key, ...]:
        """A line may name one member by itself, as in `rate[B]` between backticks."""
        if self.labels is None:
            return (Key.typed(self.name),)
        return tuple(Key(self.name, (label,)) for label in self.labels)

    @cached_property
    def members(self) -> tuple[str, ...]:
        return tuple(map(str, self.keys))


@dataclass(frozen=True, eq=False)
class Unknown(Reported):
    distribution: Distribution
    _: KW_ONLY
    turns: Array | None = None  # if its prior holds earlier members, its own or others': the order in which they come
    forecast: bool = False  # whether it is the empty cells of an observed line

    @property
    def conditions(self) -> list[Constraint]:
        return conditions_at(self.distribution, self.node, self.name)

    @cached_property
    def log_density(self) -> Node:
        return self.distribution.log_density(self.node)


@dataclass(frozen=True, eq=False)
class Observation:
    name: str
    line: int
    values: Node
    distribution: Distribution
    censored: Node  # 1 where the true value lies above the one recorded, and −1 where it lies below
    rows: int
    per_row: bool
    places: Array | None = None  # of its rows among those used, if it lacks some

    @classmethod
    def of_formula(cls, name: str, line: int, formula: Explicit, rows: int) -> Observation:
        return cls(name, line, ZERO, formula, ZERO, rows, per_row=False)

    def only(self, rows: Array) -> Observation:
        values, censored = take([self.values, self.censored], rows)
        distribution = self.distribution.changed(lambda nodes: take(nodes, rows))
        places = self.used_rows[rows]
        return Observation(self.name, self.line, values, distribution, censored, len(rows), self.per_row, places)

    def in_all_rows(self, node: Node, rows: int) -> Node:
        """A formula of its own rows in all of the model's, with 0 in those that it lacks."""
        if self.places is None:
            return node
        own = np.full(rows, -1)
        own[self.places] = np.arange(self.rows)
        return where(constant(own >= 0), take([node], np.maximum(own, 0))[0], ZERO)

    @property
    def yes_or_no(self) -> bool:
        low, high = self.distribution.support
        return self.distribution.discrete and low.equals(0) and high.equals(1)

    @property
    def used_rows(self) -> Array:
        """Where each of its rows stands among the model's."""
        return np.arange(self.rows) if self.places is None else self.places

    @property
    def conditions(self) -> list[Constraint]:
        *own, above, below = conditions_at(self.distribution, self.values, self.name)
        above = above._replace(high=where(equal(self.censored, 1), inf, self.values))
        below = below._replace(low=where(equal(self.censored, -1), -inf, self.values))
        return [*own, above, below]

    @cached_property
    def log_density(self) -> Node:
        """Of each row."""
        node = self.distribution.log_density(self.values)
        for side in (1, -1):
            if (self.censored.data == side).any():
                node = where(equal(self.censored, side), log_beyond(self.distribution, self.values, side), node)
        return node
