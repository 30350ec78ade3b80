"""Distributions whose parameters are formulas: one family, perhaps truncated, or a mixture of several."""

from __future__ import annotations

import math
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property, reduce
from itertools import pairwise
from math import inf
from operator import mul
from typing import NamedTuple

from engine.beliefs.signatures import Domain, Signature
from engine.model.domains import unavoidable_arguments
from engine.model.families import FAMILIES, FamilyFormulas
from engine.model.functions import (
    ceiling,
    equal,
    floor,
    larger,
    less,
    less_equal,
    log,
    log1m_exp,
    log_add_exp,
    smaller,
    where,
)
from engine.model.graph import ONE, ZERO, Node, as_node, constant
from engine.model.signatures import ATOM, signature_of

NO_LOWER, NO_UPPER = constant(-inf), constant(inf)

# Beyond this shape a density is the small difference of huge terms, and its rounding errors would pass for peaks.
LARGEST_SHAPE = constant(1e12)
_SHAPES = {"Beta": ("a", "b"), "Gamma": ("shape",), "InverseGamma": ("shape",)}


class Constraint(NamedTuple):
    """`low` ≤ `high` in every row, or else the density is zero."""

    low: Node
    high: Node
    meaning: str  # completes "It needs …"

    @property
    def holds(self) -> Node:
        return less_equal(self.low, self.high)


@dataclass(frozen=True, eq=False)
class Single:
    name: str
    parameters: tuple[Node, ...]
    lower: Node = NO_LOWER
    upper: Node = NO_UPPER

    @property
    def family(self) -> FamilyFormulas:
        return FAMILIES[self.name]

    @property
    def signature(self) -> Signature:
        return signature_of(self.name, len(self.parameters))

    @property
    def parts(self) -> tuple[Single, ...]:
        return (self,)

    @property
    def inputs(self) -> tuple[Node, ...]:
        return (*self.parameters, self.lower, self.upper)

    @property
    def discrete(self) -> bool:
        return self.signature.values in (Domain.COUNT, Domain.WHOLE)

    @property
    def truncated(self) -> bool:
        return not (self.lower.equals(-inf) and self.upper.equals(inf))

    @property
    def text(self) -> str:
        """As it would be written. Its inputs must be plain numbers."""
        bounds = [f"{name}={end.data[0]:.12g}" for name, end in (("lower", self.lower), ("upper", self.upper))]
        given = [f"{node.data[0]:.12g}" for node in self.parameters] + [end for end in bounds if "inf" not in end]
        return f"{self.name}({', '.join(given)})"

    @property
    def proper(self) -> bool:
        low, high = self.support
        closed = not (low.equals(-inf) or high.equals(inf) or (self.name == "LogFlat" and low.equals(0)))
        return closed or self.family.log_cdf is not None

    @property
    def cuts(self) -> tuple[Node, ...]:
        """The parameters that must be in rising order."""
        return self.parameters[1:] if self.name == "Ordinal" else ()

    @cached_property
    def natural_support(self) -> tuple[Node, Node]:
        low, high = self.family.support(*self.parameters)
        return as_node(low), as_node(high)

    @cached_property
    def support(self) -> tuple[Node, Node]:
        low, high = self.natural_support
        lower, upper = (ceiling(self.lower), floor(self.upper)) if self.discrete else (self.lower, self.upper)
        return larger(low, lower), smaller(high, upper)

    @cached_property
    def conditions(self) -> list[Constraint]:
        """What the parameters must satisfy."""
        found = [Constraint(*self.support, f"the lower end of {self.name} to be below the upper")]
        for (name, domain), value in zip(self.signature.parameters.items(), self.parameters, strict=True):
            meaning = f"the {name} of {self.name} to be {domain.value}"
            if domain not in (Domain.REAL, Domain.WHOLE):
                found.append(Constraint(ZERO, value, meaning))
            if domain is Domain.UNIT:
                found.append(Constraint(value, ONE, meaning))
            if name in _SHAPES.get(self.name, ()) and not value.constant:
                found.append(Constraint(value, LARGEST_SHAPE, f"the {name} of {self.name} to be below 1e12"))
        found += [Constraint(low, high, "the cuts of Ordinal to rise") for low, high in pairwise(self.cuts)]
        inside = unavoidable_arguments(self.parameters)
        return found + [Constraint(ZERO, argument, "what is inside log or sqrt to be 0 or more") for argument in inside]

    def changed(self, change: Callable[[list[Node]], list[Node]]) -> Single:
        *parameters, lower, upper = change(list(self.inputs))
        return Single(self.name, tuple(parameters), lower, upper)

    def covers(self, x: Node) -> Node:
        low, high = self.support
        return less_equal(low, x) * less_equal(x, high)

    def log_density(self, x: Node) -> Node:
        """For x within the support."""
        return self.family.log_density(x, *self.parameters) - self.log_kept

    def log_tail(self, x: Node) -> Node:
        """log P(X > x), for any x."""
        low, high = self.support
        bottom = smaller(larger(floor(x) if self.discrete else x, low - self.discrete), high)
        return self._log_between(bottom, self.upper) - self.log_kept

    def log_below(self, x: Node) -> Node:
        """log P(X < x), for any x."""
        low, high = self.support
        top = smaller(larger(ceiling(x) - 1 if self.discrete else x, low - self.discrete), high)
        return self._log_up_to(top) - self.log_kept

    @cached_property
    def log_kept(self) -> Node:
        """The log of the probability that truncation leaves."""
        if not (self.truncated and self.proper):
            return ZERO
        return self._log_up_to(self.upper)

    def _log_up_to(self, top: Node) -> Node:
        """log P(the lower end ≤ X ≤ top) before truncation."""
        if self.lower.equals(-inf) and self.family.log_cdf:
            return self.family.log_cdf(self._within(top), *self.parameters)
        return self._log_between(self.support[0] - self.discrete, top)

    def _within(self, top: Node) -> Node:
        return self.support[1] if top is self.upper else top

    def _log_between(self, low: Node, top: Node) -> Node:
        """log P(low < X ≤ top) before truncation, from whichever tail keeps the digits."""
        high = self._within(top)
        log_cdf = self.family.log_cdf
        log_tail = self.family.log_tail
        if not (log_cdf and log_tail):
            return log(high - low) if self.name == "Flat" else log(log(high) - log(low))
        above_low = log_tail(low, *self.parameters)
        if top.equals(inf):
            return above_low
        below_high = log_cdf(high, *self.parameters)
        from_above = above_low + log1m_exp(log_tail(high, *self.parameters) - above_low)
        from_below = below_high + log1m_exp(log_cdf(low, *self.parameters) - below_high)
        return where(less(low, high), where(less(above_low, math.log(0.5)), from_above, from_below), -inf)


@dataclass(frozen=True, eq=False)
class Mixed:
    weights: tuple[Node, ...]  # in proportion; they need not add up to 1
    parts: tuple[Single, ...]
    proper = True
    name = "the mixture"

    @property
    def text(self) -> str:
        return " + ".join(f"{w.data[0]:.12g} * {part.text}" for w, part in zip(self.weights, self.parts, strict=True))

    @property
    def inputs(self) -> tuple[Node, ...]:
        return (*self.weights, *(node for part in self.parts for node in part.inputs))

    @property
    def discrete(self) -> bool:
        return all(part.discrete for part in self.parts)

    @cached_property
    def support(self) -> tuple[Node, Node]:
        lows, highs = zip(*(part.support for part in self.parts), strict=True)
        return reduce(smaller, lows), reduce(larger, highs)

    @property
    def conditions(self) -> list[Constraint]:
        own = [Constraint(ZERO, weight, "the weights of the mixture to be 0 or more") for weight in self.weights]
        return own + [condition for part in self.parts for condition in part.conditions]

    def changed(self, change: Callable[[list[Node]], list[Node]]) -> Mixed:
        return Mixed(tuple(change(list(self.weights))), tuple(part.changed(change) for part in self.parts))

    def log_density(self, x: Node) -> Node:
        """At an atom, the density of a part with fractions counts for nothing beside the atom's probability."""
        elsewhere = reduce(mul, (1 - equal(x, atom) for atom in atoms(self)), ONE)
        counts = [part.covers(x) * (ONE if part.discrete else elsewhere) for part in self.parts]
        logs = [where(count, part.log_density(x), -inf) for count, part in zip(counts, self.parts, strict=True)]
        return self._mixed(logs)

    def log_tail(self, x: Node) -> Node:
        return self._mixed([part.log_tail(x) for part in self.parts])

    def log_below(self, x: Node) -> Node:
        return self._mixed([part.log_below(x) for part in self.parts])

    def _mixed(self, logs: list[Node]) -> Node:
        weighted = [log(w) + value for w, value in zip(self.weights, logs, strict=True) if not value.equals(-inf)]
        return reduce(log_add_exp, weighted or logs) - log(sum(self.weights, ZERO))


@dataclass(frozen=True, eq=False)
class Explicit:
    """A log density that is a formula already. Only a model that was rewritten for the sampler has these."""

    node: Node
    inputs: tuple[Node, ...]
    conditions: list[Constraint]
    support: tuple[Node, Node] = (NO_LOWER, NO_UPPER)
    parts: tuple[Single, ...] = ()  # from which to guess its value
    proper = True
    name = text = "its distribution"

    @property
    def discrete(self) -> bool:
        return bool(self.parts) and all(part.discrete for part in self.parts)

    def changed(self, change: Callable[[list[Node]], list[Node]]) -> Explicit:
        node, low, high, *inputs = change([self.node, *self.support, *self.inputs])
        conditions = [Constraint._make([*change([*each[:2]]), each.meaning]) for each in self.conditions]
        parts = tuple(part.changed(change) for part in self.parts)
        return Explicit(node, tuple(inputs), conditions, (low, high), parts)

    def log_density(self, x: Node) -> Node:
        return self.node

    def log_tail(self, x: Node) -> Node:
        raise TypeError("A bare log density has no tails.")

    log_below = log_tail


Distribution = Single | Mixed | Explicit


def atoms(distribution: Distribution) -> list[Node]:
    """The values of its `Exactly` parts."""
    return [part.parameters[0] for part in distribution.parts if part.name == ATOM]


def conditions_at(distribution: Distribution, x: Node, name: str) -> list[Constraint]:
    """The distribution's own, and then that x lies above its lower end and below its upper."""
    low, high = distribution.support
    meaning = f'"{name}" to lie within the range of {distribution.name}'
    return [*distribution.conditions, Constraint(low, x, meaning), Constraint(x, high, meaning)]


def log_beyond(distribution: Distribution, x: Node, side: int) -> Node:
    """Of a value that is censored from above, if `side` is 1, or from below."""
    return distribution.log_tail(x) if side > 0 else distribution.log_below(x)
